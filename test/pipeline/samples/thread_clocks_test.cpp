#include "pipeline/samples/thread_clocks.h"

#include <random>
#include "test/support/example.h"
#include "test/support/switches.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(thread_clocks_test, Example)

BOOST_AUTO_TEST_CASE(a_wait_weighs_its_time_at_the_stack_that_left) {
  SwitchStream stream(*this);
  stream.sleeps(0, "main;parse").arrives(900);
  for (u64 time = 1000; time < 1100; time += 10) stream.sleeps(time, "main;draw").arrives(time + 2);
  BOOST_TEST(stacks(stream.pipe(), "--off-cpu") == "20 main;draw; 900 main;parse");
}

BOOST_AUTO_TEST_CASE(running_time_goes_to_the_next_sample_and_the_rest_to_the_last) {
  SwitchStream stream(*this);
  stream.arrives(0).runs(10, "main;parse").sleeps(15, "main;alloc").arrives(115);
  stream.runs(130, "main;draw").at(SwitchStream::kStart + 137).exit(7);
  BOOST_TEST(stacks(stream.pipe(), "--wall") == "100 main;alloc; 27 main;draw; 10 main;parse");
}

BOOST_AUTO_TEST_CASE(without_samples_of_the_kernel_each_gets_at_most_its_interval) {
  using pipeline::ThreadClocks;
  const auto given = [](std::initializer_list<u64> sample_times, u64 end, u64 counted = ~u64{0}) {
    std::string text;
    pipeline::MemoryBudget budget(kGiB);
    ThreadClocks clocks(
        {.counts_running = true, .most_unsampled = 100, .most_for_a_sample = 10}, budget,
        [&text](const ThreadClocks::Place& place, auto /*state*/, u64 length, auto /*ending*/) {
          text += std::to_string(length) + (place.ip != 0 ? " " : "? ");
        });
    clocks.count_only({{0, counted}});
    clocks.switch_in({.pid = 7, .tid = 7});
    for (const u64 time : sample_times) clocks.run_at({.pid = 7, .tid = 7, .time = time, .ip = 1});
    clocks.end(7, end);
    return text;
  };
  BOOST_TEST(given({17, 20}, 30) == "10 10 10 ");  // A late sample leaves the rest to the next.
  BOOST_TEST(given({10, 200, 210}, 221) == "10 10 180? 10 11? ");
  BOOST_TEST(given({60, 70, 80}, 90, 50) == "50? ");
}

BOOST_AUTO_TEST_CASE(a_wait_that_is_open_at_the_end_counts_up_to_there) {
  BOOST_TEST(stacks(SwitchStream(*this).sleeps(10, "main").reaches(500).pipe(), "--off-cpu") ==
             "490 main");
}

BOOST_AUTO_TEST_CASE(time_cuts_waits_at_its_edges) {
  const std::string stream = SwitchStream(*this)
                                 .sleeps(0, "main;parse")
                                 .arrives(4000)
                                 .sleeps(5000, "main;draw")
                                 .arrives(20000)
                                 .pipe();
  BOOST_TEST(stacks(stream, "--off-cpu --time 2.000001,2.000007") ==
             "2000 main;draw; 3000 main;parse");
  BOOST_TEST(stacks(stream, "--off-cpu --time '2.000001,2.000002 2.000010,2.000012'") ==
             "2000 main;draw; 1000 main;parse");
}

BOOST_AUTO_TEST_CASE(lost_records_invent_no_wait) {
  SwitchStream stream(*this);
  stream.sleeps(0, "main;parse")
      .loses_records(100)
      .arrives(5000)
      .sleeps(5010, "main;draw")
      .arrives(5040);
  BOOST_TEST(stacks(stream.pipe(), "--off-cpu") == "30 main;draw");
  BOOST_TEST(contains(shell("pipex report --off-cpu", stream.pipe()).err, "1 wait left out"));
}

BOOST_AUTO_TEST_CASE(a_wait_whose_arrival_is_missing_is_left_out) {
  SwitchStream stream(*this);
  stream.sleeps(0, "main;parse").sleeps(700, "main;draw").arrives(705);
  BOOST_TEST(stacks(stream.pipe(), "--off-cpu") == "5 main;draw");
}

BOOST_AUTO_TEST_CASE(a_threads_wall_time_is_its_lifetime) {
  std::mt19937 random(15);
  SwitchStream stream(*this);
  u64 time = 0;
  const auto later = [&] { return time += 1 + random() % 1000; };
  stream.arrives(0);
  for (int step = 0; step < 3000; ++step) {
    const char* stack = random() % 2 == 0 ? "main;parse" : "main;draw;alloc";
    if (const auto kind = random() % 3; kind == 0) {
      stream.runs(later(), stack);
    } else {
      kind == 1 ? stream.sleeps(later(), stack) : stream.is_preempted(later(), stack);
      stream.arrives(later());
    }
    if (step % 100 == 0) stream.round();
  }
  stream.at(SwitchStream::kStart + later()).exit(7);
  stream.reaches(time + 99999);
  BOOST_TEST(table("--wall --no-children -F period -s comm", stream.pipe()) ==
             std::to_string(time) + " app");
}

BOOST_AUTO_TEST_CASE(the_stacks_of_waiting_threads_keep_to_the_limit) {
  SwitchStream stream(*this);
  std::string deep = "main";
  for (int depth = 0; depth < 2000; ++depth) deep += ";parse";
  for (i32 pid = 100; pid < 600; ++pid) stream.sleeps(static_cast<u64>(pid), deep, pid);
  BOOST_TEST(contains(refusal("pipex report --off-cpu --memory-limit 32M", stream.pipe()),
                      "the stacks of the waiting threads do not fit"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
