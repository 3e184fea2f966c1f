#include "formats/text/runtime_names.h"
#include "test/support/recorded.h"
#include "test/support/switches.h"

namespace pipex::test {
namespace {
constexpr const char* kByWaker = "--no-children -g none -F period -s waker ";
constexpr u64 kTick = 1'000'000;
}  // namespace

struct Wakers : Recorded {
  // In the kernel's `function`, which `parse` has called.
  StreamBuilder::SampleFields in_kernel(u64 function) const {
    const u64 address = kKernelText + 0x100 * function + 4;
    return {.ip = address,
            .mode = CpuMode::kernel,
            .chain = {formats::context::kKernel, address, formats::context::kUser, at("parse")}};
  }

  SwitchStream stream{*this, SwitchStream::Source::with_wake_ups};
};

BOOST_FIXTURE_TEST_SUITE(waker_namer_test, Wakers)

BOOST_AUTO_TEST_CASE(a_wait_goes_to_the_first_wake_up_after_it_began) {
  stream.wakes(0, in("main"), 8).sleeps(kTick, "main;draw", 8);
  stream.wakes(2 * kTick, in("main;parse;release"), 8).wakes(3 * kTick, in("main"), 8);
  stream.arrives(4 * kTick, 8).is_preempted(5 * kTick, "main", 8).arrives(7 * kTick, 8);
  stream.wakes(7 * kTick + 1, in("main"), 8).sleeps(8 * kTick, "main", 8).arrives(9 * kTick, 8);
  stream.sleeps(10 * kTick, "main", 8).reaches(15 * kTick);
  BOOST_TEST(table(kByWaker, stream.pipe()) ==
             "5000000 [not woken]; 3000000 release; 2000000 [preempted]; 1000000 [unknown]");
  BOOST_TEST(table(kByWaker + std::string("--focus draw --hide release --comms worker"),
                   stream.pipe()) == "3000000 parse");
  BOOST_TEST(contains(table(kByWaker + std::string("--wall"), stream.pipe()), "[running]"));
}

BOOST_AUTO_TEST_CASE(a_thread_can_be_woken_on_its_way_off_the_cpu) {
  stream.arrives(0, 8).wakes(kTick, in("main;parse"), 8).wakes(kTick + 10, in("main"), 8);
  stream.sleeps(kTick + 20, "main", 8).arrives(kTick + 50, 8);
  BOOST_TEST(table(kByWaker, stream.pipe()) == "30 parse");
}

BOOST_AUTO_TEST_CASE(timers_and_interrupts_are_not_blamed_on_the_task_that_they_interrupted) {
  write("kallsyms",
        "ffffffff81000000 T _text\nffffffff81000100 T hrtimer_wakeup\nffffffff81000200 T "
        "do_softirq\nffffffff81000300 T z\nffffffff81000400 T zz\n");
  stream.kernel(kKernelText, 0x1000);
  u64 now = 0;
  for (const auto& [function, flags, length] :
       {std::tuple(1, 8, 1000), {3, 8, 200}, {3, 16, 30}, {2, 16, 4}}) {
    now += kTick;
    stream.sleeps(now, "main", 8).wakes(now + 1, in_kernel(function), 8, static_cast<u8>(flags));
    stream.arrives(now + length, 8);
  }
  now += kTick;
  stream.sleeps(now, "main", 8).wakes(now + 1, {.pid = 55}, 8).arrives(now + 2, 8);
  BOOST_TEST(table(kByWaker + std::string("--kallsyms kallsyms"), stream.pipe()) ==
             "1000 [timer]; 230 [interrupt]; 4 parse; 2 [another process]");
}

BOOST_AUTO_TEST_CASE(the_longest_waits_come_with_their_wakers) {
  constexpr u64 kHours = 9'000'000 * kTick;
  stream.runs(0, "main")
      .sleeps(500 * kTick, "main;draw", 8)
      .wakes(600 * kTick, in("main;parse"), 8);
  stream.arrives(700 * kTick, 8).sleeps(800 * kTick, "main;alloc", 8).arrives(801 * kTick, 8);
  stream.sleeps(900 * kTick, "main", 8).reaches(900 * kTick + kHours);
  BOOST_TEST(
      run("pipex report --longest 2", stream.pipe()) ==
      "     Start   Length  State      Thread\n"
      "  +0.900 s   9000 s  sleeping   8 (worker)\n    in main\n    still waiting at the end\n"
      "  +0.500 s   200 ms  sleeping   8 (worker)\n    in main > draw\n"
      "    woken by main > parse\n");
  BOOST_TEST(
      run("pipex report --longest 9 --focus draw --format json | jq -c .waits", stream.pipe()) ==
      R"([{"start_s":0.5,"duration_s":0.2,"state":"sleeping","comm":"worker","pid":8,"tid":8,)"
      R"("stack":["main","draw"],"waker":"parse","waker_stack":["main","parse"]}])"
      "\n");
}

BOOST_AUTO_TEST_CASE(a_recording_that_lacks_wake_ups_or_waits_gets_the_line_that_records_them) {
  const std::string plain = SwitchStream(*this).sleeps(0, "main").arrives(5000).pipe();
  BOOST_TEST(contains(refusal("pipex report -s waker", plain), "pipex record --wall"));
  BOOST_TEST(contains(refusal("pipex report --longest 1", profile()), "sudo pipex record --wall"));
  BOOST_TEST(refusal("pipex report -s waker", profile()).starts_with("the key 'waker' needs"));
  const Outcome listed = shell("pipex report --longest 1 --format json | jq .waits[].waker", plain);
  BOOST_TEST(listed.out == "null\n");
  BOOST_TEST(contains(listed.err, "does not say who ended the waits"));
  BOOST_TEST(refusal("pipex report --longest 0") == "--longest: 0 is not from 1 to 100000");
}

BOOST_AUTO_TEST_CASE(only_the_functions_of_lock_libraries_are_passed_over) {
  for (const char* name :
       {"___pthread_mutex_unlock", "folly::SharedMutex::unlock", "sync.(*Mutex).Unlock",
        "void java.util.concurrent.locks.ReentrantLock.unlock()", "LWLockRelease"})
    BOOST_TEST(formats::is_lock_function(name), name);
  for (const char* name :
       {"unlock_account", "notify_users", "synchronize", "syscall_table", "waker"})
    BOOST_TEST(!formats::is_lock_function(name), name);
}

BOOST_AUTO_TEST_CASE(the_functions_of_a_language_runtime_are_passed_over) {
  for (const auto& [file, wanted] :
       {std::pair("python-lint", "20 parse"), {"nodejs", "20 [app]"}}) {
    SwitchStream renamed = stream;
    run(fmt::format("cp app {}", file));
    Binary copy = app;
    copy.path = path(file);
    renamed.map(copy.code());
    renamed.sleeps(kTick, "main", 8).wakes(kTick + 10, in("main;parse"), 8).arrives(kTick + 20, 8);
    BOOST_TEST(table(kByWaker, renamed.pipe()) == wanted);
  }
}

BOOST_AUTO_TEST_CASE(the_recorder_finds_who_held_a_lock_also_in_a_pid_namespace, *needs_root()) {
  program("held", R"(pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
KEPT void* lookup(void* none) { pthread_mutex_lock(&lock); usleep(50000); return 0; }
KEPT void finish(pthread_t other) { pthread_join(other, 0); ++sink; }
KEPT void rebuild(void) { usleep(150000); pthread_mutex_unlock(&lock); ++sink; }
int main(void) {
  pthread_t other;
  pthread_mutex_lock(&lock);
  pthread_create(&other, 0, lookup, 0);
  rebuild();
  finish(other);
})",
          "-static");
  const auto recorded_wakers = [this] {
    return squeezed(
        run("for f in lookup rebuild finish; do pipex report -i perf.data --longest 1 "
            "--focus $f --format json | jq -r .waits[].waker; done"));
  };
  for (const std::string start : {"", "unshare -pf --mount-proc "}) {
    if (shell(start + "true").status != 0) continue;
    const std::string record = start + "env " + kRecord + "--wall ./held";
    run(record);
    if (!contains(run("pipex evlist -i perf.data"), "sched_waking")) continue;  // No tracefs.
    std::string wakers = recorded_wakers();
    // On a busy machine, the kernel at times has no sample of a timer's wake-up, for perf either.
    for (int again = 0; again < 3 && wakers == "rebuild; [unknown]; [exit]"; ++again) {
      run(record);
      wakers = recorded_wakers();
    }
    BOOST_TEST(wakers == "rebuild; [timer]; [exit]", start << wakers);
  }
}

BOOST_AUTO_TEST_CASE(perf_takes_the_events_that_it_is_given_for_wakers,
                     *needs_root() * needs_program("perf")) {
  run("pipex record -N --use-perf --wall -g sh -c 'sleep 0.05 | cat'");
  BOOST_TEST(contains(run("pipex report -i perf.data --longest 1"), "sleeping"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
