#include "test/support/recorded.h"
#include "test/support/switches.h"

namespace pipex::test {
namespace {
constexpr const char* kByState = " --no-children -F period -s state";

// `perf record --off-cpu`: 30 ns on the CPU in `parse`, and 900 off it in `draw`.
std::string with_timed_waits(const Example& example, bool is_in_raw_bytes) {
  const u64 fields = is_in_raw_bytes ? field::kRaw : field::kCallchain;
  StreamBuilder stream = example.started({.fields = fields}).event("offcpu-time", 10);
  stream.at(2'000'000'000).sample(example.in("main;parse", 30));
  StreamBuilder::SampleFields wait = example.in("main;draw", 900);
  wait.id = 2;
  wait.time = ~u64{0} << 32;
  if (!is_in_raw_bytes) return stream.sample(wait).pipe();
  auto raw = stream.fields();
  raw.put(7).put(7).put(u64{900}).put(u64{3}).put(formats::context::kUser);
  raw.put(example.at("draw")).put(example.at("main")).put(u64{0});
  return stream
      .sample({.pid = 0,
               .time = 2'000'001'000,
               .id = 2,
               .mode = CpuMode::kernel,
               .raw = std::string(formats::as_text(raw.bytes()))})
      .pipe();
}
}  // namespace

BOOST_FIXTURE_TEST_SUITE(wait_weigher_test, Example)

BOOST_AUTO_TEST_CASE(states_tell_running_from_preempted_and_sleeping) {
  SwitchStream stream(*this);
  stream.arrives(0)
      .runs(5, "main")
      .is_preempted(5, "main")
      .arrives(25)
      .sleeps(25, "main")
      .arrives(325);
  BOOST_TEST(table(std::string("--wall") + kByState, stream.pipe()) ==
             "300 sleeping; 20 preempted; 5 running");
  BOOST_TEST(table(std::string("--off-cpu") + kByState, stream.pipe()) ==
             "300 sleeping; 20 preempted");
  BOOST_TEST(refusal("pipex report -s state", stream.pipe()) ==
             "the key 'state' needs --off-cpu or --wall");
}

BOOST_AUTO_TEST_CASE(the_key_time_divides_a_wait_among_its_intervals) {
  SwitchStream stream(*this);
  stream.arrives(0).runs(700, "main").sleeps(700, "main").arrives(3000).runs(4100, "main");
  const std::string by_time = "--no-children -g none --time-quantum 1us -F time,state,period ";
  BOOST_TEST(table(by_time + "--wall", stream.pipe()) ==
             "2.000000 running 700; 2.000000 sleeping 300; 2.000001 sleeping 1000; "
             "2.000002 sleeping 1000; 2.000004 running 1100");
  BOOST_TEST(table(by_time + "--off-cpu --time '2.0000008,2.0000011 2.0000025,2.0000029'",
                   stream.pipe()) ==
             "2.000000 sleeping 200; 2.000001 sleeping 100; 2.000002 sleeping 400");
}

BOOST_AUTO_TEST_CASE(a_wait_of_too_many_intervals_is_refused) {
  BOOST_TEST(refusal("pipex report --wall -s time --time-quantum 1 --memory-limit 64M",
                     SwitchStream(*this).sleeps(0, "main").arrives(kSecond).pipe())
                 .starts_with("the waits span too many intervals"));
}

BOOST_AUTO_TEST_CASE(a_thread_that_execs_goes_on_under_its_leaders_tid) {
  SwitchStream stream(*this);
  StreamBuilder::SampleFields of_thread = in("main");
  of_thread.tid = 9;
  stream.fork(7, 7, 9).at(SwitchStream::kStart + 10).sample(of_thread);
  stream.at(SwitchStream::kStart + 20).exit(7).at(SwitchStream::kStart + 30).comm(7, "new", true);
  stream.runs(35, "main").sleeps(35, "main").arrives(1035);
  BOOST_TEST(table("--wall --no-children -g none -F period -s comm,state", stream.pipe()) ==
             "1000 new sleeping; 20 app running; 5 new running");
}

BOOST_AUTO_TEST_CASE(a_sample_gets_at_most_ten_intervals_from_before_a_wait) {
  const auto running_time = [this](u64 turns) {
    SwitchStream stream(*this);
    for (u64 turn = 0; turn < turns; ++turn)
      stream.arrives(2 * turn * kMillisecond).sleeps((2 * turn + 1) * kMillisecond, "main;draw");
    stream.arrives(2 * turns * kMillisecond).runs((2 * turns + 1) * kMillisecond, "main;parse");
    return table("--wall --no-children -g none --ignore draw -F period -s sym", stream.pipe());
  };
  BOOST_TEST(running_time(10) == "11000000 [.] parse");
  BOOST_TEST(running_time(12) == "11000000 [.] 0000000000000000; 2000000 [.] parse");
}

BOOST_FIXTURE_TEST_CASE(time_in_a_kernel_that_is_not_sampled_goes_to_no_function, Recorded,
                        *needs_perf_events()) {
  program("reader", R"(
char bytes[1 << 18];
int main(void) {
  for (int file = open("/dev/urandom", 0), round = 0; round < 50; ++round) {
    for (long end = used() + 6000; used() < end;) sink += read(file, bytes, sizeof bytes);
    spin(2);
  }
})");
  run(std::string(kRecord) + "--wall -e cpu-clock:u ./reader");
  // On a busy machine it is also preempted there.
  const double in_spin = weight_of(";spin", "--wall") - weight_of(";spin", "--off-cpu");
  BOOST_TEST((in_spin > 50 && in_spin < 170), in_spin);
  BOOST_TEST(weight_of("^reader;.unknown. ", "--wall") > 200);
}

BOOST_AUTO_TEST_CASE(a_wait_in_io_schedule_is_for_a_device) {
  write("kallsyms",
        "ffffffff81000000 T _text\nffffffff81000100 T io_schedule\nffffffff81000200 T z\n");
  SwitchStream stream(*this);
  stream.kernel(kKernelText, 0x1000).at(SwitchStream::kStart);
  stream.sample({.ip = kKernelText + 0x104,
                 .id = 2,
                 .mode = CpuMode::kernel,
                 .chain = {formats::context::kKernel, kKernelText + 0x104, formats::context::kUser,
                           at("main")}});
  stream.at(SwitchStream::kStart).side(RecordType::context_switch, 0x2000, stream.fields());
  BOOST_TEST(table(std::string("--kallsyms kallsyms --off-cpu") + kByState,
                   stream.arrives(40).pipe()) == "40 io");
}

BOOST_AUTO_TEST_CASE(the_tracepoint_of_a_whole_machine_is_enough_and_the_idle_task_is_left_out) {
  SwitchStream stream(*this, SwitchStream::Source::tracepoint);
  stream.hands_over(0, "main;parse", 7, 1, 8).hands_over(10, "main;draw", 8, 2, 0);
  stream.hands_over(500, "main", 0, 0, 7).hands_over(510, "main;alloc", 7, 0x100, 8);
  stream.hands_over(517, "main;draw", 8, 1, 7);
  BOOST_TEST(stacks(stream.pipe(), "--off-cpu") == "7 main;alloc; 500 main;draw; 500 main;parse");
  BOOST_TEST(table("--off-cpu --no-children -F period -s comm,state", stream.pipe()) ==
             "500 app sleeping; 500 worker io; 7 app preempted");
}

BOOST_AUTO_TEST_CASE(the_tracepoint_of_only_some_tasks_is_refused) {
  SwitchStream stream(*this, SwitchStream::Source::tracepoint);
  for (u64 time = 0; time < 100; time += 10) stream.hands_over(time, "main", 7, 1, 0);
  BOOST_TEST(contains(refusal("pipex report --off-cpu", stream.pipe()), "for only some tasks"));
}

BOOST_AUTO_TEST_CASE(the_switches_of_only_some_cpus_are_refused) {
  const auto on_one_of = [this](u32 online) {
    SwitchStream stream(*this);
    stream.feature(formats::feature::kCpuCount, formats::FieldWriter().put(u32{8}).put(online));
    formats::FieldWriter index;
    for (const u64 word : {u64{1}, u64{2}, u64{0}, u64{0}, ~u64{0}}) index.put(word);
    stream.raw(RecordType::id_index, 0, index);
    return stream.arrives(0).runs(5, "main").sleeps(5, "main").arrives(45).pipe();
  };
  BOOST_TEST(table(std::string("--wall") + kByState, on_one_of(1)) == "40 sleeping; 5 running");
  BOOST_TEST(contains(refusal("pipex report --wall", on_one_of(2)), "those of only some CPUs"));
  for (const u32 online : {1, 2}) {
    write("in", on_one_of(online));
    const std::string summary =
        run("TERM=xterm script -qec 'pipex --no-pager report in' /dev/null");
    BOOST_TEST(contains(summary, "--wall") == (online == 1), summary);
  }
}

BOOST_AUTO_TEST_CASE(a_recording_without_switches_gets_the_line_that_would_have_them) {
  write("a.data", profile());
  for (const std::string line : {"report --off-cpu a.data", "export --wall --format folded a.data",
                                 "diff --wall a.data a.data"})
    BOOST_TEST(contains(refusal("pipex " + line), "-e context-switches/period=1/ --switch-events"),
               line);
  BOOST_TEST(refusal("pipex report --wall --off-cpu a.data") ==
             "--off-cpu: only one of --off-cpu, --wall and --latency can be given");
  BOOST_TEST(refusal("pipex export --wall -e cpu-clock -o a.svg a.data") ==
             "--wall measures time, so it cannot be used with --event");
}

BOOST_AUTO_TEST_CASE(both_layouts_of_perfs_own_event_are_read_also_after_inject_and_filter) {
  for (const bool is_in_raw_bytes : {false, true}) {
    const std::string direct = with_timed_waits(*this, is_in_raw_bytes);
    for (const std::string& stream : {direct, run("pipex inject -B --unwind", direct),
                                      run("pipex filter --comms app", direct)}) {
      BOOST_TEST(stacks(stream, "--off-cpu") == "900 main;draw");
      BOOST_TEST(stacks(stream, "-e offcpu-time") == "900 main;draw");
      BOOST_TEST(table(std::string("--wall") + kByState, stream) == "900 sleeping; 30 running");
    }
  }
}

BOOST_AUTO_TEST_CASE(switches_that_were_sampled_only_now_and_then_are_refused) {
  constexpr std::size_t kPeriodAt = 16 + 8 + 16, kFlagsAt = kPeriodAt + 24;
  const auto refusal_with = [&](bool is_frequency) {
    std::string stream = StreamBuilder({.flags = u64{1} << 26, .config = 3}).pipe();
    stream[kPeriodAt] = 100;
    stream[kFlagsAt + 1] |= is_frequency ? 4 : 0;
    stream[kPeriodAt + 9] &= ~1;  // The samples do not hold their period.
    return refusal("pipex report --off-cpu", stream);
  };
  for (const bool is_frequency : {false, true})
    BOOST_TEST(contains(refusal_with(is_frequency), "has no sample at each context switch; use"));
}

BOOST_AUTO_TEST_CASE(a_raw_wait_is_of_its_own_thread_and_cgroup_in_any_packing) {
  for (const bool foreign : {false, true}) {
    // After PIDs have wrapped around, a thread's number is below its process's.
    for (const u64 task :
         {u64{7} << 32 | 9, u64{9} << 32 | 7, u64{7} << 32 | 3, u64{3} << 32 | 7}) {
      const auto tid = static_cast<i32>((task >> 32) + (task & 0xffffffff) - 7);
      StreamBuilder stream = started({.fields = field::kRaw | field::kCgroup, .foreign = foreign});
      stream.event("offcpu-time", 10).fork(7, 7, 3);
      stream.side(RecordType::cgroup, 0, stream.fields().put(u64{55}).put_name("/waiting"));
      auto raw = stream.fields();
      raw.put(task)
          .put(u64{900})
          .put(u64{2})
          .put(formats::context::kUser)
          .put(at("draw"))
          .put(u64{55});
      stream.sample(
          {.pid = 0, .id = 2, .raw = std::string(formats::as_text(raw.bytes())), .cgroup = 1});
      BOOST_TEST(squeezed(run("pipex script -F pid,tid,cgroup", stream.pipe())) ==
                 "7/" + std::to_string(tid) + " /waiting");
    }
  }
}

BOOST_AUTO_TEST_CASE(dummy_times_make_no_duration_and_no_window) {
  const std::string stream = with_timed_waits(*this, false);
  BOOST_TEST(run("pipex export -e offcpu-time --every 1s -o %n.folded; grep -H . *.folded",
                 stream) == "000000.folded:app;main;draw 900\n");
  BOOST_TEST(
      run("pipex export -e offcpu-time --format firefox | jq '.threads[0].samples.data[0][1]'",
          stream) == "0\n");
  BOOST_TEST(
      contains(shell("pipex report --off-cpu --time 1,3", stream).err, "--time leaves them out"));
}

BOOST_AUTO_TEST_CASE(each_window_has_its_part_of_a_wait) {
  SwitchStream stream(*this);
  stream.sleeps(0, "main").arrives(2'500'000);
  BOOST_TEST(run("pipex export --off-cpu --every 1ms -o %n.folded; cat *.folded", stream.pipe()) ==
             "app;main 1000000\napp;main 1000000\napp;main 500000\n");
}

BOOST_AUTO_TEST_CASE(diff_compares_waits) {
  write("a.data", SwitchStream(*this)
                      .sleeps(0, "main;parse")
                      .arrives(500)
                      .sleeps(500, "main;draw")
                      .arrives(1000)
                      .pipe());
  write("b.data", SwitchStream(*this)
                      .sleeps(0, "main;parse")
                      .arrives(900)
                      .sleeps(900, "main;draw")
                      .arrives(1000)
                      .pipe());
  for (const std::string flag : {"--off-cpu", "--wall"})
    BOOST_TEST(run("pipex diff --format json a.data b.data " + flag +
                   R"( | jq '.functions[] | select(.name == "parse").change_points | round')") ==
               "40\n");
}

BOOST_AUTO_TEST_CASE(a_pprof_file_keeps_the_states_and_says_what_it_weighs) {
  run("pipex export --wall -o a.pb.gz",
      SwitchStream(*this).arrives(0).runs(5, "main").sleeps(5, "main").arrives(45).pipe());
  BOOST_TEST(table(std::string("a.pb.gz --wall") + kByState, "") == "40 sleeping; 5 running");
  BOOST_TEST(
      contains(refusal("pipex report --off-cpu a.pb.gz"), "holds wall, and not off-cpu time"));
}

BOOST_AUTO_TEST_CASE(pictures_tell_waits_apart_and_the_timeline_has_their_length) {
  SwitchStream stream(*this);
  stream.arrives(0)
      .runs(10'000'000, "main;parse")
      .sleeps(10'000'000, "main;draw")
      .arrives(40'000'000);
  const std::string picture = run("pipex export --wall --format flamegraph", stream.pipe());
  BOOST_TEST(contains(picture, " ms, 75.00%, 100% of it waiting"));
  BOOST_TEST(contains(picture, "25.00%, 0% of it waiting"));
  BOOST_TEST(
      contains(run("pipex export --wall --format html", stream.pipe()), R"("hasWaits":true)"));
  BOOST_TEST(run("pipex export --wall --format firefox | jq -c '[.meta.interval + 0, "
                 "(.threads[0].samples.data | group_by(.[0])[] | [length, .[0][1] + 0])]'",
                 stream.pipe()) == "[1,[10,0],[30,10]]\n");
}

BOOST_AUTO_TEST_CASE(waits_whose_switches_have_no_sample_get_a_warning) {
  const auto warning_for = [this](u64 unsampled_ns) {
    SwitchStream stream(*this);
    stream.sleeps(0, "main").arrives(100).at(SwitchStream::kStart + 100);
    stream.side(RecordType::context_switch, 0x2000, stream.fields());
    return shell("pipex report --off-cpu", stream.arrives(100 + unsampled_ns).pipe()).err;
  };
  BOOST_TEST(contains(warning_for(300), "75% of the waiting time has no stack"), warning_for(300));
  BOOST_TEST(warning_for(4) == "");
}

BOOST_AUTO_TEST_CASE(threads_that_never_ran_are_counted) {
  SwitchStream stream(*this);
  stream.sleeps(0, "main").arrives(9);
  stream.at(0).comm(30, "stuck").comm(7, "app");
  BOOST_TEST(contains(shell("pipex report --wall", stream.pipe()).err,
                      "1 thread left out, having waited for the whole recording"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
