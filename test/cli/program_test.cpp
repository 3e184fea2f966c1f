#include "test/support/recorded.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(program_test, Example)

BOOST_AUTO_TEST_CASE(the_help_names_every_command_and_each_has_its_own) {
  const std::string help = run("pipex --help");
  for (const std::string command :
       {"inject", "report", "script", "export", "diff", "filter", "buildid-list"}) {
    BOOST_TEST(contains(help, command), command);
    BOOST_TEST(contains(run("pipex " + command + " --help"), "pipex " + command), command);
  }
}

BOOST_AUTO_TEST_CASE(no_command_or_an_unknown_one_is_wrong_usage) {
  const Outcome bare = shell("pipex");
  BOOST_TEST((bare.status == 2 && bare.out.empty() && contains(bare.err, "buildid-list")));
  BOOST_TEST(refusal("pipex bake") == "'bake' is not a command");
  BOOST_TEST(refusal("pipex help bake") == "'bake' is not a command");
}

BOOST_AUTO_TEST_CASE(an_error_comes_with_the_damage_that_may_have_caused_it) {
  write("file", started().sample(in("main")).file(false));
  for (const std::string line : {"report -i file -e other", "script -i file -F cpu"}) {
    const Outcome outcome = shell("pipex " + line);
    BOOST_TEST(outcome.status == 2, line);
    BOOST_TEST(occurrences(outcome.err, "damaged input: ") == 1U, line << ": " << outcome.err);
  }
}

BOOST_AUTO_TEST_CASE(the_limit_on_threads_is_named) {
  // Root has no such limit. The leak sanitizer needs a thread of its own.
  const Outcome outcome =
      shell(std::string(Recorded::kAsNobody) +
                "ASAN_OPTIONS=detect_leaks=0 wrapper='prlimit --nproc=1' nobody report",
            started().pipe());
  BOOST_TEST(outcome.status == 2);
  BOOST_TEST(contains(outcome.err, "; for more threads and processes, raise `ulimit -u`"),
             outcome.err);
}

BOOST_AUTO_TEST_CASE(the_version_has_three_numbers) {
  BOOST_TEST(run("{ pipex --version; pipex version; } | sed -E 's/[0-9]+/N/g'") ==
             "pipex N.N.N\npipex N.N.N\n");
}

BOOST_AUTO_TEST_CASE(damage_outranks_a_failed_gate_and_an_error_outranks_both) {
  const std::string whole = profile();
  const std::string cut = whole.substr(0, whole.size() - 8);
  BOOST_TEST(shell("pipex report --min-samples 11", whole).status == 1);
  BOOST_TEST(shell("pipex report --min-samples 11", cut).status == 3);
  BOOST_TEST(shell("pipex report --min-samples 11 >/dev/full", cut).status == 2);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
