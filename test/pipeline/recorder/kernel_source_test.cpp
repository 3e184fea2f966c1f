#include "test/support/recorded.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(kernel_source_test, Recorded, *needs_perf_events())

namespace {
const std::string kClock = std::string(Recorded::kRecord) + "-e cpu-clock ";

// Each thread runs for the given microseconds, starts the next, and ends.
constexpr const char* kRelay = R"(
void* next(void* microseconds) {
  pthread_t thread;
  while (used() < (long)microseconds);
  pthread_create(&thread, 0, next, microseconds);
  pthread_detach(thread);
  return 0;
}
int main(int count, char** words) {
  pthread_t thread;
  alarm(60);
  pthread_create(&thread, 0, next, (void*)atol(words[1]));
  pause();
})";

// Flags for events that take so many descriptors for each thread, which makes attaching slow.
std::string faults(int descriptors) {
  return fmt::format("$(seq -f '-e major-faults/period=%g/' $(({} / $(nproc --all)))) ",
                     descriptors);
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_command_and_its_children_are_recorded_for_as_long_as_they_ran) {
  program("busy", "int main(int count, char** words) { spin(atoi(words[1])); }");
  const Outcome outcome =
      shell(kClock + "sh -c 'cp busy other; ./busy 100 & ./other 200; wait; exit 7'");
  BOOST_TEST(outcome.status == 7, outcome.err);
  BOOST_TEST(std::abs(weight_of("^busy;_start;.*;main;spin") - 100) < 25);
  BOOST_TEST(std::abs(weight_of("^other;_start;.*;main;spin") - 200) < 50);
}

BOOST_AUTO_TEST_CASE(perf_reads_the_same_samples, *needs_program("perf")) {
  program("busy", "int main(void) { spin(50); }");
  run(kClock + "-e faults ./busy");
  const std::string fields = " script -i perf.data -G -F comm,tid,time,period,event,ip";
  BOOST_TEST(squeezed(run("perf" + fields)) == squeezed(run("pipex" + fields)));
}

BOOST_AUTO_TEST_CASE(a_period_samples_each_so_many_events) {
  program("faults",
          "int main(void) { volatile char* p = sbrk(0); for (int i = 0; i < 4000; ++i) { "
          "sbrk(4096); p[4096L * i] = 1; } }");
  run(std::string(kRecord) + "-e page-faults:u -c 100 -g ./faults");
  const int samples = std::stoi(run("pipex script -i perf.data -G -F period | grep -cw 100"));
  BOOST_TEST((samples >= 39 && samples <= 42), samples);
}

BOOST_AUTO_TEST_CASE(a_thread_that_starts_during_the_attaching_counts_once) {
  // The idle threads make attaching take long, and meanwhile workers keep starting.
  program("server", R"(
void* idle(void* none) { pause(); return 0; }
void* work(void* none) { while (access("go", F_OK)) usleep(20000); spin(5); return 0; }
void* start_workers(void* none) {
  pthread_t workers[60];
  close(creat("ready", 0600));
  for (int i = 0; i < 60; ++i) pthread_create(&workers[i], 0, work, 0), usleep(2000);
  for (int i = 0; i < 60; ++i) pthread_join(workers[i], 0);
  close(creat("done", 0600));
  exit(0);
}
int main(void) {
  pthread_t other;
  for (int i = 0; i < 400; ++i) pthread_create(&other, 0, i == 200 ? start_workers : idle, 0);
  pause();
})");
  // Stack dumps of so many threads overflow the buffers on a busy machine.
  run("./server & until [ -e ready ]; do :; done; " + kClock +
      "-g -c 250000 -p $! sh -c 'touch go; until [ -e done ]; do sleep 0.05; done'");
  BOOST_TEST(run("pipex script -i perf.data -G -S spin -F tid | sort -u | wc -l") == "60\n");
  const int most = std::stoi(
      run("pipex script -i perf.data -G -S spin -F tid | sort | uniq -c | sort -rn | head -1"));
  BOOST_TEST(most < 32);  // Each has 20.
  BOOST_TEST(run("pipex script -i perf.data -G --show-task-events | grep -o 'FORK([^)]*)' | sort | "
                 "uniq -d") == "");
}

BOOST_AUTO_TEST_CASE(one_thread_can_be_recorded_until_it_exits) {
  program("two", R"(
KEPT void* second(void* none) { close(creat("ready", 0600)); spin(500); return 0; }
int main(void) { pthread_t other; pthread_create(&other, 0, second, 0); spin(500); pthread_join(other, 0); })");
  run("./two & until [ -e ready ]; do :; done; " + kClock +
      "-t $(ls /proc/$!/task | grep -vx $!); wait");
  BOOST_TEST(weight_of("^two;.*second;spin") > 20);
  BOOST_TEST(weight_of(";main;") == 0);
  BOOST_TEST(run("pipex script -i perf.data --show-task-events | grep -c RECORD_COMM") == "1\n");
}

BOOST_AUTO_TEST_CASE(one_thread_has_the_libraries_that_others_load) {
  for (const char* name : {"old", "new"})
    program(name, fmt::format("void {}_work(void) {{ spin(50); sink++; }}", name), "-shared -fPIC");
  // The new library takes the old one's place. The thread that loads it starts after the attaching.
  program("host", R"(#include <dlfcn.h>
void* volatile old;
void (*volatile work)(void);
void* load(void* none) { dlclose(old); work = dlsym(dlopen("./new", RTLD_NOW), "new_work"); return 0; }
void* second(void* none) {
  close(creat("ready", 0600));
  while (!work) usleep(1000);
  work();
  return 0;
}
int main(void) {
  pthread_t recorded, loader;
  old = dlopen("./old", RTLD_NOW);
  pthread_create(&recorded, 0, second, 0);
  while (access("go", F_OK)) usleep(1000);
  pthread_create(&loader, 0, load, 0);
  pthread_join(recorded, 0);
  return system("touch done");
})");
  run("./host & until [ -e ready ]; do :; done; " + kClock +
      "-t $(ls /proc/$!/task | grep -vx $!) sh -c 'touch go; until [ -e done ]; do sleep 0.02; "
      "done'; wait");
  BOOST_TEST(weight_of(";second;new_work;spin") > 30);
  // The forks and exits of the other threads are not recorded.
  BOOST_TEST(run("pipex script --show-task-events -i perf.data | grep -cE 'RECORD_(FORK|EXIT)'") ==
             "3\n");
}

BOOST_AUTO_TEST_CASE(one_of_more_threads_than_descriptors_is_recorded_with_a_warning) {
  program("many", R"(
void* idle(void* none) { pause(); return 0; }
int main(void) {
  pthread_t other;
  for (int i = 0; i < 400; ++i) pthread_create(&other, 0, idle, 0);
  close(creat("ready", 0600));
  spin(9000);
})");
  const Outcome outcome =
      shell("./many & until [ -e ready ]; do :; done; ulimit -n $((200 * $(nproc --all))); " +
            kClock + "-t $! sleep 0.1; kill $!");
  BOOST_TEST(contains(outcome.err, "too few descriptors to see what other threads"), outcome.err);
  BOOST_TEST(weight_of("main;spin") > 0);
}

BOOST_AUTO_TEST_CASE(the_warning_about_cut_stacks_counts_whole_ones_and_gives_advice_that_helps) {
  const std::string source =
      "KEPT void down(int n) { volatile char room[500]; n ? down(n - 1) : spin(50); room[0] = 0; "
      "}\n"
      "int main(void) { spin(150); down(300); }";
  program("framed", source, "-fno-omit-frame-pointer");
  const std::string said = shell(kClock + "-g ./framed").err;
  const double percent = std::stod(said.substr(said.find("warning: ") + 9));
  BOOST_TEST((percent > 10 && percent < 45), said);
  program("plain", source);
  BOOST_TEST(contains(shell(kClock + "./plain").err, "(build with -fno-omit-frame-pointer)"));
  // The kernel stops copying at the first page that has never been touched.
  program(
      "sparse",
      "KEPT void big(void) { volatile char room[200000]; room[0] = 0; spin(50); room[0] = 1; }\n"
      "int main(void) { big(); }",
      "-fno-stack-clash-protection");
  BOOST_TEST(contains(shell(kClock + "--call-graph dwarf,65528 ./sparse").err,
                      "at a page that was never touched (build with -fno-omit-frame-pointer)"));
}

BOOST_AUTO_TEST_CASE(samples_that_do_not_fit_the_buffer_are_counted) {
  program("busy",
          "#include <signal.h>\nint main(void) { kill(getppid(), SIGSTOP); spin(200); "
          "kill(getppid(), SIGCONT); spin(20); }");
  const std::string said = run(kClock + "-m 64K ./busy 2>&1 | grep -v warning:");
  const int lost = std::stoi(said.substr(said.find("pipex: ") + 7));
  BOOST_TEST((contains(said, " samples lost while recording") && lost > 150 && lost < 260), said);
}

BOOST_AUTO_TEST_CASE(whole_cpus_have_the_processes_that_ran_before, *needs_root()) {
  program("busy", "int main(void) { close(creat(\"ready\", 0600)); spin(9000); }");
  run("taskset -c 0 ./busy & until [ -e ready ]; do :; done; " + kClock +
      "-C 0 sleep 0.2; kill $!");
  BOOST_TEST(weight_of("^busy;_start;.*;main;spin") > 20);
  BOOST_TEST(run("pipex script -i perf.data -G -F cpu | sort -u") == "[000] \n");
  BOOST_TEST(contains(run("pipex report -i perf.data -g none -s socket"), "  000"));
}

BOOST_AUTO_TEST_CASE(a_process_that_execs_on_a_cpu_that_is_not_sampled_has_its_names,
                     *needs_root() * needs("CPUs 0 and 1", [] {
                       return std::system("taskset -c 0 taskset -c 1 true") == 0;
                     })) {
  program("mover", R"(
KEPT void before(void) { spin(50); ++sink; }
int main(void) { cpu_set_t first = {{1}}; before(); sched_setaffinity(0, sizeof first, &first); spin(100); })");
  run(kClock + "-C 0 taskset -c 1 ./mover");
  BOOST_TEST(weight_of("^mover;_start;.*;main;spin") > 50);
  BOOST_TEST(weight_of(";before;") == 0);
  for (const char* flags : {"--wall -C 0 true", "--wall -C 0 --use-perf true"})
    BOOST_TEST(refusal(kClock + flags).starts_with("--wall needs all CPUs"));
  BOOST_TEST(shell(kClock + "--wall -C $(cat /sys/devices/system/cpu/online) true").status == 0);
}

BOOST_AUTO_TEST_CASE(offline_cpus_are_left_out, *needs_root()) {
  const std::string with_one =
      "echo 0 >online; unshare -m sh -c 'mount --bind online /sys/devices/system/cpu/online; " +
      kClock;
  BOOST_TEST(contains(shell(with_one + "-C 0-1 sleep 0.05'").err,
                      "-C names 1 CPU that cannot be recorded"));
  BOOST_TEST(refusal(with_one + "-C 1 true'") == "none of the CPUs that -C names is online");
}

BOOST_AUTO_TEST_CASE(an_ordinary_user_gets_stacks_and_waits_within_the_usual_lock_limit,
                     *needs_root() * needs_usual_paranoia()) {
  program("both", "int main(void) { spin(100); usleep(200000); }");
  const Outcome outcome = shell(std::string(kAsNobody) +
                                "ulimit -l 1024; nobody record -N -o other ./both & "
                                "nobody record -N --wall ./both && wait $!");
  BOOST_TEST(outcome.status == 0, outcome.err);
  BOOST_TEST(weight_of("main;spin", "--wall") > 70);
  // A sleep includes the time in the run queue after it.
  const double asleep = std::stod(run("pipex report -i perf.data --wall -q -g none --no-children "
                                      "-F period -s state | grep sleeping")) /
                        1e6;
  BOOST_TEST((asleep > 190 && asleep < 290), asleep);
  BOOST_TEST(contains(shell("pipex report -i perf.data --wall").err, "have no stacks, since"));
  BOOST_TEST(contains(shell(std::string(kAsNobody) + "nobody record -N -e cs true").err,
                      "cs gives no samples"));
}

BOOST_AUTO_TEST_CASE(a_refusal_names_what_would_allow_it, *needs_root() * needs_usual_paranoia()) {
  for (const auto& [flags, advice] :
       {std::pair("-a", "`sudo sysctl kernel.perf_event_paranoid=0`"),
        {"-e cpu-clock:k", "`sudo sysctl kernel.perf_event_paranoid=1`"},
        {"-p $$", "belongs to another user"},
        {"-m 1G", "raise `ulimit -l` or sysctl kernel.perf_event_mlock_kb"},
        {"-p 99999999", "there is no process 99999999"}}) {
    const std::string said =
        refusal(fmt::format("{} nobody record {} touch ran", kAsNobody, flags));
    BOOST_TEST(contains(said, advice), said);
  }
  BOOST_TEST(run("ls ran perf.data 2>/dev/null || echo neither") == "neither\n");
}

BOOST_AUTO_TEST_CASE(a_signal_ends_a_recording_with_no_command) {
  program("busy", "int main(void) { spin(9000); }");
  run("./busy & busy=$!; " + kClock +
      "--every 50ms -o %n.folded --exec 'kill $PPID' -p $busy || true; kill $busy");
  BOOST_TEST(contains(read("000000.folded"), ";main;spin"));
}

BOOST_AUTO_TEST_CASE(threads_that_start_and_end_while_it_attaches_have_names) {
  program("relay", kRelay);
  // With so many events, a thread often ends when only some are open.
  BOOST_TEST(run("./relay 2000 & trap 'kill $!' EXIT; sleep 0.1; for i in {1..6}; do " + kClock +
                 faults(200) +
                 "-q -g -p $! -o - -- sleep 0.05 | pipex script -F comm; done | sort -u | xargs") ==
             "relay\n");
}

BOOST_AUTO_TEST_CASE(short_threads_that_each_start_the_next_are_caught) {
  program("relay", kRelay);
  const std::string caught =
      run("./relay 50 & trap 'kill $!' EXIT; sleep 0.1; for i in {1..10}; do " + kClock +
          "-c 20000 -q -g -p $! -o - -- sleep 0.03 | pipex script -q -F comm | uniq; done | "
          "grep -c relay");
  BOOST_TEST(std::stoi(caught) >= 9);
}

BOOST_AUTO_TEST_CASE(a_thread_that_is_created_while_the_dumps_grow_is_sampled_once) {
  // The main thread's deep stack makes them grow. The last thread has inherited from all before it.
  program("relay", R"(
volatile int is_last;
KEPT void last(void) { spin(20); exit(0); }
KEPT void down(int n) { volatile char room[2000]; room[0] = 0; n ? down(n - 1) : spin(5); room[0] = 0; }
void* next(void* none) {
  pthread_t thread;
  if (is_last) last();
  pthread_create(&thread, 0, next, 0);
  pthread_detach(thread);
  return 0;
}
int main(void) { next(0); down(10); usleep(100000); is_last = 1; pause(); })");
  for (int round = 0; round < 16; ++round) {
    run(kClock + "-q ./relay");
    const double weight = weight_of(";last;");
    // The clock also runs while a hypervisor has the CPU, but one timer cannot outrun elapsed time.
    const auto elapsed = [this] {
      return std::stod(
          run("pipex script -q -i perf.data --kallsyms no_symbols -G -S spin -F tid,time | "
              "awk '$1 != tid { tid = $1; first = $2 } END { print 1000 * ($2 - first) }'"));
    };
    BOOST_TEST((weight > 10 && (weight < 30 || weight < elapsed() + 5)), weight);
  }
}

BOOST_AUTO_TEST_CASE(it_says_so_if_such_threads_are_too_short_to_catch) {
  program("relay", kRelay);
  // One that has to wait for a CPU is caught all the same, so the two get different ones.
  for (int round = 0; round < 3; ++round) {
    const Outcome outcome = shell(
        "cpus=$(taskset -pc $$ | sed 's/.* //'); taskset -c ${cpus%%[-,]*} ./relay 0 & "
        "trap 'kill $!' EXIT; taskset -pc ${cpus##*[-,]} $$; sleep 0.1; " +
        std::string(kRecord) + faults(900) + "-e cpu-clock/period=10000/ -g -p $! -- sleep 0.1");
    const bool has_samples = !run("pipex script -q -i perf.data -G -F tid").empty();
    BOOST_TEST((outcome.err.find("ended faster than") == std::string::npos) == has_samples,
               outcome.err);
  }
}

BOOST_AUTO_TEST_CASE(threads_that_an_attached_thread_keeps_starting_are_not_called_missed) {
  program("server", R"(
void* work(void* none) { usleep(5000); return 0; }
int main(void) {
  pthread_t thread;
  alarm(60);
  for (;;) if (!pthread_create(&thread, 0, work, 0)) pthread_detach(thread), usleep(100);
})");
  const Outcome outcome = shell("./server & trap 'kill $!' EXIT; sleep 0.1; " +
                                std::string(kRecord) + faults(200) + "-g -p $! -- sleep 0.05");
  BOOST_TEST(outcome.status == 0);
  BOOST_TEST(outcome.err.find("ended faster than") == std::string::npos, outcome.err);
}

BOOST_AUTO_TEST_CASE(threads_that_start_while_the_recording_ends_have_names) {
  // The idle threads make the stopping take long.
  program("starter", R"(
void* idle(void* none) { pause(); return 0; }
void* work(void* none) { for (long end = used() + 150; used() < end;); return 0; }
int main(void) {
  pthread_t thread;
  alarm(60);
  for (int i = 0; i < 300; ++i) pthread_create(&thread, 0, idle, 0);
  close(creat("ready", 0600));
  for (;;) pthread_create(&thread, 0, work, 0), pthread_join(thread, 0);
})");
  BOOST_TEST(run("./starter & trap 'kill $!' EXIT; until [ -e ready ]; do :; done; "
                 "for i in {1..12}; do " +
                 kClock +
                 "-c 50000 -q -g -p $! -o - -- sleep 0.02 | pipex script -F comm; done | sort -u | "
                 "xargs") == "starter\n");
}

BOOST_AUTO_TEST_CASE(the_period_of_page_faults_does_not_start_over_in_deep_stacks) {
  program("faults", R"(
KEPT void down(int n) {
  volatile char room[2000];
  if (n > 0) down(n - 1);
  for (int round = 0; n == 0 && round < 100; ++round) {
    volatile char* pages = mmap(0, 4096 * 200, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 200; ++i) pages[4096 * i] = 1;
    spin(1);
  }
  room[0] = 0;
}
int main(void) { down(20); })",
          "-include sys/mman.h");
  run(std::string(kRecord) + "-q -e page-faults ./faults");
  BOOST_TEST(weight_of("main;down;.*down [0-9]+$") == 0);
  BOOST_TEST(weight_of("truncated.*;down [0-9]+$") > 0.015);  // Of 20,000 faults.
  run(std::string(kRecord) + "-q -e page-faults/period=100/ ./faults");
  BOOST_TEST(weight_of("main;down;.*down [0-9]+$") > weight_of("truncated.*;down [0-9]+$"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
