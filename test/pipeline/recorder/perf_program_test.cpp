#include "test/support/fake_perf.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(perf_program_test, FakePerf)

BOOST_AUTO_TEST_CASE(pipex_by_the_name_of_perf_is_passed_over) {
  run("mkdir link wrapper real; ln -s " PIPEX_BINARY_DIR
      "/pipex link/perf; cp fake-perf real/perf;"
      R"(printf '#!/bin/sh\nexec pipex "$@"\n' >wrapper/perf; chmod +x wrapper/perf)");
  run("PATH=$PWD/link:$PWD/wrapper:$PWD/real:$PATH pipex record --use-perf true");
  BOOST_TEST(contains(read("words"), "record -o -"));
  BOOST_TEST(refusal("PIPEX_PERF=link/perf pipex record --use-perf true") ==
             "PIPEX_PERF names link/perf, which is pipex itself; name the real perf");
}

BOOST_AUTO_TEST_CASE(a_missing_perf_gets_advice) {
  for (const auto& [flags, user] :
       {std::pair("-g -b", "`-b`"),
        {"-e cycles -e sched:sched_wakeup", "the event 'sched:sched_wakeup'"},
        {"--call-graph lbr", "`--call-graph lbr`"}})
    BOOST_TEST(
        refusal(std::string("PATH=$PWD " PIPEX_BINARY_DIR "/pipex record ") + flags + " /bin/true")
            .starts_with(user +
                         std::string(" needs perf, and the PATH has none; install linux-perf")));
  BOOST_TEST(refusal("PIPEX_PERF=nowhere pipex record --use-perf true") ==
             "PIPEX_PERF names nowhere, which is not a program");
}

BOOST_AUTO_TEST_CASE(a_perf_that_cannot_be_woken_writes_unbuffered) {
  BOOST_TEST(perf_words("VERSION=5.4 pipex record -g true") == "-g -F 999 -k mono --no-buffering");
}

BOOST_AUTO_TEST_CASE(bpf_programs_are_followed_only_where_whole_cpus_are_recorded) {
  const auto skips_bpf = [this](const std::string& line) {
    faked(line + " true");
    return contains(read("words"), " --no-bpf-event");
  };
  BOOST_TEST(skips_bpf("pipex record"));
  BOOST_TEST(!skips_bpf("pipex record -a"));
  BOOST_TEST(!skips_bpf("pipex record -C 0"));
  BOOST_TEST(!skips_bpf("VERSION=5.0 pipex record"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
