#include "pipeline/recorder/scheduler_tracepoints.h"
#include "test/support/fake_perf.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(record_arguments_test, FakePerf)

BOOST_AUTO_TEST_CASE(
    where_the_flags_are_silent_it_asks_for_whole_stacks_and_a_clock_for_jit_names) {
  BOOST_TEST(perf_words("pipex record true") == "-F 999 --call-graph dwarf,16384 -k mono");
  BOOST_TEST(perf_words("pipex record -a") == "-a -F 999 --call-graph dwarf,8192 -k mono");
}

BOOST_AUTO_TEST_CASE(perfs_flags_pass_in_any_spelling_and_replace_the_defaults) {
  BOOST_TEST(perf_words("pipex record -gF99 -k raw -e cycles:u true") ==
             "-g -F99 -k raw -e cycles:u");
  BOOST_TEST(perf_words("pipex record --count 5 --call-g=fp --pid=1 --sample-cpu") ==
             "--count 5 --call-g=fp --pid=1 --sample-cpu -k mono");
  BOOST_TEST(perf_words("pipex record -g -e sched:sched_wakeup true") ==
             "-g -e sched:sched_wakeup -k mono");
}

BOOST_AUTO_TEST_CASE(waits_add_the_switch_events) {
  BOOST_TEST(perf_words("pipex record --wall -g true") ==
             "-g -e cpu-clock -e context-switches/period=1/ --switch-events -F 999 -k mono");
  BOOST_TEST(perf_words("pipex record --off-cpu -g -e cycles true") ==
             "-g -e cycles -e context-switches/period=1/ --switch-events -F 999 -k mono");
}

BOOST_AUTO_TEST_CASE(a_perf_that_can_record_wake_ups_is_asked_to) {
  const bool may = !pipeline::SchedulerTracepoints::find().tracepoints.empty();
  BOOST_TEST(contains(perf_words("TRACEPOINTS=on pipex record --wall true"),
                      "-e cpu-clock/freq=999/ -e sched:sched_waking ") == may);
  BOOST_TEST(!contains(perf_words("TRACEPOINTS=on pipex record --wall -F 99 true"), "waking"));
  BOOST_TEST(perf_words("TRACEPOINTS=on pipex record --latency -g true") ==
             "-g --switch-events -F 999 -k mono");
}

BOOST_AUTO_TEST_CASE(waits_keep_their_clock_and_their_cgroup_beside_other_events) {
  const std::string events = "-e cpu-clock -e context-switches/period=1/";
  BOOST_TEST(
      perf_words("pipex record --wall -g -e faults true").starts_with("-g -e faults " + events));
  BOOST_TEST(perf_words("pipex record --wall -ag -G web").starts_with(events + " -a -g -G web "));
  BOOST_TEST(perf_words("pipex record --wall -g -e sched:sched_switch true") ==
             "-g -e sched:sched_switch -e cpu-clock/freq=999/ --switch-events -k mono");
  BOOST_TEST(contains(perf_words("pipex record --wall -F 99 -e sched:sched_switch true"), events));
  BOOST_TEST(refusal(std::string(kWithFakePerf) + "pipex record --wall -a -G a,b") ==
             "--wall takes only one cgroup with -G");
}

BOOST_AUTO_TEST_CASE(modifiers_are_no_tracepoints_and_a_list_of_pfm_events_is_no_command) {
  BOOST_TEST(perf_words("pipex record -g -e cpu-clock:u,task-clock:ukpp true") ==
             "-g -e cpu-clock:u,task-clock:ukpp -F 999 -k mono");
  BOOST_TEST(perf_words("pipex record -g --pfm-events a:b true") ==
             "-g --pfm-events a:b -F 999 -k mono");
}

BOOST_AUTO_TEST_CASE(the_commands_own_flags_stay_its_own) {
  BOOST_TEST(faked("pipex record -q echo -o x --wall -- y") == "-o x --wall -- y\n");
}

BOOST_AUTO_TEST_CASE(what_cannot_work_through_a_pipe_is_refused) {
  BOOST_TEST(
      contains(refusal("pipex record --switch-output true"), "use perf record itself, or --every"));
  for (const char* flag : {"--aio=2", "--overwrite", "--tail-synthesize", "-S", "-e cs/overwrite/"})
    BOOST_TEST(contains(refusal(std::string("pipex record ") + flag + " true"),
                        "does not work through a pipe"),
               flag);
  BOOST_TEST(contains(refusal("pipex record --comms x true"), "give it to report"));
  BOOST_TEST(refusal("pipex record -F") == "-F needs a value");
  BOOST_TEST(refusal("pipex record -Y true") ==
             "-Y is not a flag of this command, or of perf record");
  BOOST_TEST(refusal("pipex record -g") ==
             "name a command to run, or what to record with -p PID or -a");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
