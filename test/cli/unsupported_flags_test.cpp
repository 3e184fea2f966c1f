#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(unsupported_flags_test, Example)

BOOST_AUTO_TEST_CASE(a_flag_of_perfs_is_refused_with_what_to_use) {
  for (const auto& [line, advice] : {std::pair("inject --jit", "not needed"),
                                     {"inject -s", "--off-cpu"},
                                     {"report --threads", "-s tid"},
                                     {"report --no-source", "pipex annotate"},
                                     {"script -s a.py", "--format jsonl"},
                                     {"script report flamegraph", "pipex export -o FILE.html"},
                                     {"script record x", "--format jsonl"},
                                     {"diff --formula", "--format json"},
                                     {"stat true", "perf stat"}})
    BOOST_TEST(contains(refusal(std::string("pipex ") + line), advice), line);
}

BOOST_AUTO_TEST_CASE(under_perfs_name_other_commands_go_to_the_real_perf) {
  write("real",
        "#!/bin/sh\n[ \"$1\" != --version ] || exec echo perf version 6.1\necho \"$@\"; exit 7\n");
  run("mkdir first second; chmod +x real; mv real second/perf; ln -s \"$(type -aP pipex | sed -n "
      "2p)\" first/perf");
  const std::string as_perf = "unset PIPEX_PERF; PATH=$PWD/first:$PWD/second:$PATH; perf ";
  const Outcome outcome = shell(as_perf + "--no-pager stat -e 'a b'");
  BOOST_TEST(outcome.status == 7);
  BOOST_TEST(outcome.out == "--no-pager stat -e a b\n");
  BOOST_TEST(run(as_perf + "--no-pager evlist", profile()) == "cpu-clock:HG\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
