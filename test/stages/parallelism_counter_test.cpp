#include "test/support/over_time.h"
#include "test/support/switches.h"

namespace pipex::test {
namespace {
constexpr const char* kBoth = " --no-children -g none -F latency,overhead,sym";

// Two milliseconds of one thread in `parse`, and then one of four threads in `draw`.
StreamBuilder serial_then_parallel(const Example& example, StreamBuilder stream) {
  constexpr u64 kInterval = 10'000;
  for (u64 step = 0; step < 300; ++step) {
    for (i32 thread = 0; thread < (step < 200 ? 1 : 4); ++thread) {
      auto sample = example.in(step < 200 ? "main;parse" : "main;draw", kInterval);
      sample.tid = 7 + thread;
      sample.time = 2'000'000'000 + step * kInterval + thread;
      sample.cpu = thread % 2;
      stream.sample(sample);
    }
  }
  return stream;
}
}  // namespace

BOOST_FIXTURE_TEST_SUITE(parallelism_counter_test, Example)

BOOST_AUTO_TEST_CASE(samples_alone_show_that_a_serial_phase_takes_most_of_the_time) {
  const std::string stream = serial_then_parallel(*this, started()).pipe();
  BOOST_TEST(table(std::string("--latency") + kBoth, stream) ==
             "66.26% 33.33% [.] parse; 33.74% 66.67% [.] draw");
  BOOST_TEST(table(kBoth, stream) == "66.26% 33.33% [.] parse; 33.74% 66.67% [.] draw");
  BOOST_TEST(table("--latency -g none -s sym", stream) ==
             "100.00% 0.00% 0.00% [.] main; 66.26% 66.26% 33.33% [.] parse; "
             "33.74% 33.74% 66.67% [.] draw");
  BOOST_TEST(table("--no-children -g none -F sample,parallelism", stream) ==
             "396 4; 202 1; 1 2; 1 3");
  BOOST_TEST(stacks(stream, "--latency") == "1018333 main;draw; 2000000 main;parse");
  BOOST_TEST(run("pipex top --latency | awk '/parse/ { print $1 }'", stream) == "66.26%\n");
}

BOOST_AUTO_TEST_CASE(threads_that_are_not_selected_still_count_as_running) {
  write("in", serial_then_parallel(*this, started()).pipe());
  BOOST_TEST(table(std::string("-i in --latency --tid 10") + kBoth, "") == "8.31% 16.67% [.] draw");
  BOOST_TEST(table(std::string("in in --latency --tid 10") + kBoth, "") == "8.31% 16.67% [.] draw");
  BOOST_TEST(table(std::string("-i in --latency --tid 10 --percentage relative") + kBoth, "") ==
             "100.00% 100.00% [.] draw");
}

BOOST_AUTO_TEST_CASE(no_more_threads_run_than_there_are_cpus) {
  StreamBuilder counted = started();
  counted.feature(formats::feature::kCpuCount, counted.fields().put(u32{2}).put(u32{2}));
  const auto counts = [this](const StreamBuilder& stream) {
    return table("--no-children -g none -F sample,parallelism",
                 serial_then_parallel(*this, stream).pipe());
  };
  BOOST_TEST(counts(counted) == "398 2; 202 1");
  BOOST_TEST(counts(started({.fields = field::kCallchain | field::kCpu})) == "399 2; 201 1");
}

BOOST_AUTO_TEST_CASE(threads_that_take_turns_on_one_cpu_are_not_parallel) {
  const std::string stream = over_time(*this, 300, 2, [](u64 now, i32 tid) {
    return now / 3 % 2 == static_cast<u64>(tid % 2) ? "main" : "";
  });
  BOOST_TEST(table("--no-children -g none -F sample,parallelism", stream) == "300 1");
}

BOOST_AUTO_TEST_CASE(a_waker_that_is_not_recorded_does_not_count_as_running) {
  SwitchStream stream(*this, SwitchStream::Source::with_wake_ups);
  stream.wakes(0, {.pid = 55}, 7).runs(10, "main");
  BOOST_TEST(table("--latency --no-children -g none -F parallelism", stream.pipe()) == "1");
}

BOOST_AUTO_TEST_CASE(switch_records_say_who_was_running) {
  SwitchStream stream(*this);
  stream.runs(10, "main;parse").arrives(20, 8).runs(30, "main;draw").sleeps(40, "main", 8);
  stream.runs(50, "main;alloc").arrives(60, 8).at(SwitchStream::kStart + 70).exit(8);
  stream.runs(80, "main;release").runs(90, "main", 0);
  BOOST_TEST(table("--latency --no-children -g none -F parallelism,sym", stream.pipe()) ==
             "1 [.] parse; 1 [.] alloc; 1 [.] release; 2 [.] draw");
}

BOOST_AUTO_TEST_CASE(a_thread_that_execs_counts_once) {
  SwitchStream stream(*this);
  StreamBuilder::SampleFields of_thread = in("main");
  of_thread.tid = 9;
  stream.fork(7, 7, 9).at(SwitchStream::kStart + 10).sample(of_thread);
  stream.at(SwitchStream::kStart + 20).exit(7).at(SwitchStream::kStart + 30).comm(7, "new", true);
  stream.runs(40, "main").runs(50, "main", 8);
  BOOST_TEST(table("--no-children -g none -F parallelism,comm", stream.pipe()) ==
             "1 app; 1 new; 2 worker");
}

BOOST_AUTO_TEST_CASE(a_comparison_and_an_export_keep_the_latency) {
  write("in", serial_then_parallel(*this, started()).pipe());
  BOOST_TEST(table("-i in.pprof --latency --no-children -g none -s sym",
                   run("pipex export --latency -i in -o in.pprof")) ==
             "66.26% [.] parse; 33.74% [.] draw");
  BOOST_TEST(contains(run("pipex diff --latency in in.pprof"), "66.26%"));
  BOOST_TEST(contains(refusal("pipex export --latency -i in -o a.json"), "counts samples"));
}

BOOST_AUTO_TEST_CASE(a_recording_that_does_not_follow_time_is_refused) {
  BOOST_TEST(refusal("pipex report --latency", seeks({1}).pipe()) ==
             "latency needs to know when threads ran, and standard input has no samples of a clock "
             "or of cycles; use `pipex record --latency`, or `perf record -e cpu-clock "
             "--switch-events -g`");
  BOOST_TEST(contains(
      refusal("pipex report --wall -s parallelism", SwitchStream(*this).runs(1, "main").pipe()),
      "none of --wall"));
  BOOST_TEST(refusal("pipex report -F latency_children", profile()) ==
             "the key 'latency_children' needs --latency");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
