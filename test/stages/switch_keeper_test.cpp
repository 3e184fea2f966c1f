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

BOOST_AUTO_TEST_CASE(a_filter_by_function_says_that_it_spoils_waits) {
  BOOST_TEST(contains(
      shell("pipex filter --symbols draw", SwitchStream(*this).sleeps(0, "main").arrives(9).pipe())
          .err,
      "drops samples that --wall"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
