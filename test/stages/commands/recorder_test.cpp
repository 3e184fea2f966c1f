#include "test/support/fake_perf.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(recorder_test, FakePerf)

BOOST_AUTO_TEST_CASE(the_command_keeps_its_streams_and_its_status) {
  const Outcome outcome =
      shell(std::string(kWithFakePerf) +
                "pipex record -q sh -c 'cat; echo oh >&2; echo more >&9; exit 7' 9>nine",
            "typed\n");
  BOOST_TEST(outcome.out == "typed\n");
  BOOST_TEST(outcome.err == "oh\n");
  BOOST_TEST(read("nine") == "more\n");
  BOOST_TEST(outcome.status == 7);
  BOOST_TEST(rows(read("perf.data")) == "5 alloc; 3 draw; 2 parse");
}

BOOST_AUTO_TEST_CASE(a_result_on_standard_output_moves_the_commands_output_aside) {
  const Outcome outcome =
      shell(std::string(kWithFakePerf) +
            "pipex record -o - echo hello | pipex export --format folded | wc -l");
  BOOST_TEST(outcome.out == "4\n");
  BOOST_TEST(outcome.err == "hello\n");
}

BOOST_AUTO_TEST_CASE(a_perf_that_may_not_record_gets_advice_and_leaves_the_old_file) {
  write("fake-perf", "#!/bin/sh\necho 'Consider adjusting perf_event_paranoid' >&2; exit 255\n");
  write("perf.data", "old");
  const std::string said = refusal(std::string(kWithFakePerf) + "pipex record true");
  BOOST_TEST(contains(said, "perf: Consider adjusting"));
  BOOST_TEST(contains(said, "sudo sysctl kernel.perf_event_paranoid=1"));
  BOOST_TEST(read("perf.data") == "old");
}

BOOST_AUTO_TEST_CASE(what_cannot_work_is_found_before_the_command_runs) {
  BOOST_TEST(refusal(std::string(kWithFakePerf) + "pipex record ./nothing") ==
             "cannot run ./nothing: there is no such program");
  BOOST_TEST(contains(refusal(std::string(kWithFakePerf) + "pipex record -o no/a.svg touch ran"),
                      "no/a.svg"));
  BOOST_TEST(run("ls ran words 2>/dev/null || echo neither") == "neither\n");
}

BOOST_AUTO_TEST_CASE(an_interrupt_reaches_perf_and_gives_a_result) {
  write("fake-perf", R"(#!/bin/sh
[ "$1" != --version ] || exec echo "perf version 6.1.0"
trap 'tail -c +101 stream; exit 130' INT
head -c 100 stream
kill -TERM $PPID
while :; do sleep 0.02; done
)");
  BOOST_TEST(faked("pipex record -a -o a.folded; wc -l <a.folded") == "4\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
