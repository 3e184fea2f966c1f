#include "test/support/example.h"
#include "test/support/switches.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(switch_keeper_test, Example)

BOOST_AUTO_TEST_CASE(a_filter_by_time_keeps_the_waits_that_cross_its_edges) {
  for (const auto source :
       {SwitchStream::Source::switch_records, SwitchStream::Source::tracepoint}) {
    SwitchStream stream(*this, source);
    if (source == SwitchStream::Source::switch_records) {
      stream.sleeps(0, "main;parse").arrives(4000).sleeps(5000, "main;draw").arrives(20000);
    } else {
      stream.hands_over(0, "main;parse", 7, 1, 0).hands_over(4000, "main", 0, 0, 7);
      stream.hands_over(5000, "main;draw", 7, 1, 0).hands_over(20000, "main", 0, 0, 7);
    }
    BOOST_TEST(stacks(run("pipex filter --time 2.000001,2.000007", stream.pipe()), "--off-cpu") ==
               "2000 main;draw; 3000 main;parse");
    BOOST_TEST(stacks(run("pipex filter --time +0.000001,+0.000007", stream.pipe()), "--off-cpu") ==
               "2000 main;draw; 3000 main;parse");
    BOOST_TEST(stacks(stream.pipe(), "--off-cpu --time +0.000001,+0.000007") ==
               "2000 main;draw; 3000 main;parse");
  }
}

BOOST_AUTO_TEST_CASE(a_filter_by_task_keeps_the_arrivals_that_other_tasks_tell_of) {
  SwitchStream stream(*this, SwitchStream::Source::tracepoint);
  stream.hands_over(0, "main;parse", 7, 1, 8).hands_over(300, "main", 8, 1, 7);
  stream.hands_over(310, "main;draw", 7, 1, 8).hands_over(350, "main", 8, 1, 7).reaches(9000);
  BOOST_TEST(stacks(run("pipex filter --comms app", stream.pipe()), "--off-cpu") ==
             "40 main;draw; 300 main;parse");
}

BOOST_AUTO_TEST_CASE(a_filter_by_task_keeps_its_switch_records) {
  SwitchStream stream(*this);
  stream.sleeps(0, "main;parse").sleeps(1, "main", 8).arrives(50).arrives(70, 8);
  BOOST_TEST(stacks(run("pipex filter --pid 8", stream.pipe()), "--off-cpu") == "69 main");
}

BOOST_AUTO_TEST_CASE(a_carried_sample_ends_no_later_wait) {
  SwitchStream stream(*this, SwitchStream::Source::tracepoint);
  stream.hands_over(0, "main;draw", 8, 1, 7).hands_over(10, "main;parse", 7, 1, 0).reaches(9000);
  BOOST_TEST(stacks(run("pipex filter --time 2.000001,2.000003", stream.pipe()),
                    "--off-cpu --pid 7") == "2000 main;parse");
}

BOOST_AUTO_TEST_CASE(a_thread_that_renames_itself_out_of_the_selection_stops_counting) {
  SwitchStream stream(*this);
  stream.arrives(0).runs(10, "main").arrives(11, 8).at(SwitchStream::kStart + 15).comm(7, "other");
  stream.sleeps(20, "main").arrives(5000).at(SwitchStream::kStart + 5005).comm(7, "app");
  stream.runs(5010, "main").runs(5012, "main");
  BOOST_TEST(table("--wall --no-children -g none -F period -s comm,state",
                   run("pipex filter --comms app", stream.pipe())) == "17 app running");
}

BOOST_AUTO_TEST_CASE(a_new_name_within_the_selection_ends_no_wait) {
  SwitchStream stream(*this);
  stream.sleeps(0, "main").at(SwitchStream::kStart + 15).comm(7, "worker");
  BOOST_TEST(stacks(run("pipex filter --comms app,worker", stream.arrives(50).pipe()),
                    "--off-cpu") == "50 main");
}

BOOST_AUTO_TEST_CASE(a_thread_that_has_left_the_selection_is_not_parallel_to_the_others) {
  SwitchStream stream(*this);
  stream.runs(10, "main;parse").at(SwitchStream::kStart + 15).comm(7, "other");
  stream.sleeps(20, "main").runs(30, "main;draw", 8);
  BOOST_TEST(table("--no-children -g none -F parallelism,sym",
                   run("pipex filter --comms app,worker", stream.pipe())) ==
             "1 [.] draw; 1 [.] parse");
}

BOOST_AUTO_TEST_CASE(a_thread_that_execs_out_of_the_selection_stops_counting) {
  SwitchStream stream(*this);
  StreamBuilder::SampleFields of_thread = in("main");
  of_thread.tid = 9;
  stream.fork(7, 7, 9).at(SwitchStream::kStart + 10).sample(of_thread);
  stream.at(SwitchStream::kStart + 20).exit(7).at(SwitchStream::kStart + 30).comm(7, "new", true);
  stream.sleeps(35, "main").reaches(9000);
  BOOST_TEST(table("--wall --no-children -g none -F period -s comm,state",
                   run("pipex filter --tid 9", stream.pipe())) == "20 app running");
}

BOOST_AUTO_TEST_CASE(no_time_counts_between_two_spans) {
  SwitchStream stream(*this);
  stream.sleeps(0, "main").arrives(500, 8).runs(1500, "main", 8).runs(1900, "main", 8);
  stream.sleeps(3000, "main", 8).reaches(9000);
  BOOST_TEST(
      table("--wall --no-children -g none -F period -s comm,state",
            run("pipex filter --time '2.000001,2.000002 2.000006,2.000007'", stream.pipe())) ==
      "2000 app sleeping; 1000 worker sleeping; 500 worker running");
}

BOOST_AUTO_TEST_CASE(a_filter_says_which_analysis_needs_the_records_that_it_drops) {
  const auto warning = [this](const std::string& flags, const StreamBuilder& stream) {
    return shell("pipex filter " + flags, stream.pipe()).err;
  };
  SwitchStream waits(*this);
  waits.sleeps(0, "main").arrives(9);
  BOOST_TEST(contains(warning("--symbols draw", waits), "drops samples that --wall"));
  BOOST_TEST(warning("--comms app", waits) == "");

  SwitchStream wakers(*this, SwitchStream::Source::with_wake_ups);
  wakers.sleeps(0, "main", 8).wakes(5, in("main"), 8).arrives(9, 8);
  BOOST_TEST(contains(warning("--tid 8", wakers), "which -s waker needs"));
  BOOST_TEST(warning("--time 0,", wakers) == "");

  StreamBuilder latency =
      started({.fields = field::kCallchain, .flags = SwitchStream::kSwitchRecords});
  latency.sample(in("main"));
  BOOST_TEST(contains(warning("--pid 7", latency), "which --latency needs"));
  BOOST_TEST(warning("--symbols main", latency) == "");
  BOOST_TEST(warning("--pid 7", started().sample(in("main"))) == "");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
