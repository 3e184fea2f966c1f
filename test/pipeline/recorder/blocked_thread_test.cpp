#include "test/support/recorded.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(blocked_thread_test, Recorded, *needs_root())

// Earlier calls leave frames behind in the unused part of `query`'s own. epoll_wait would fail at
// any interruption.
BOOST_AUTO_TEST_CASE(a_thread_that_never_runs_has_its_stack_and_the_whole_time) {
  for (const auto& [build, stacks] :
       {std::pair("-O2", ""), {"-O0", ""}, {"-O2 -fno-omit-frame-pointer", "-g"}}) {
    program("stuck", R"(
KEPT void earlier(int depth) { if (depth) earlier(depth - 1); sink++; }
KEPT void query(void) {
  struct epoll_event room[40];
  if (epoll_wait(epoll_create(1), room, 40, 20000) < 0) close(creat("interrupted", 0600));
}
KEPT void* serve(void* none) { earlier(30); query(); sink++; return 0; }
int main(void) { pthread_t other; pthread_create(&other, 0, serve, 0); pthread_join(other, 0); sink++; })",
            build);
    run(fmt::format(
        "./stuck & until [ $(cat /proc/$!/task/*/stat | grep -c ') S ') = 2 ]; do :; done; "
        "{} --wall {} -p $! sleep 0.3; kill $!; test ! -e interrupted",
        kRecord, stacks));
    for (const char* stack : {"^stuck;[_a-z0-9]*clone3?;[^;]*;serve;query;[_a-z]*epoll_wait",
                              "^stuck;_start;.*;main;"}) {
      const double milliseconds = weight_of(stack, "--wall");
      BOOST_TEST((milliseconds >= 300 && milliseconds < 900),
                 fmt::format("{} {} {}", build, stack, milliseconds));
    }
  }
}

// For the sake of threads that already wait, the switches have a field for dumps even so.
BOOST_AUTO_TEST_CASE(later_waits_keep_their_callers_with_frame_pointers_alone) {
  program("naps", R"(
KEPT void nap(void) { usleep(10000); sink++; }
KEPT void serve(void) { alarm(60); close(creat("ready", 0600)); for (;;) nap(); }
int main(void) { serve(); })",
          "-fno-omit-frame-pointer");
  run(fmt::format("./naps & until [ -e ready ]; do :; done; {} --wall -g -p $! sleep 0.3; kill $!",
                  kRecord));
  BOOST_TEST(weight_of(";main;serve;.*nanosleep", "--wall") > 150);
}

BOOST_AUTO_TEST_CASE(earlier_calls_in_a_frame_of_no_fixed_size_are_not_its_callers) {
  for (const auto& [room, stack] :
       {std::pair("room[size]", "^stuck;.truncated.;query;"),
        {"room[8] __attribute__((aligned(64)))", "^stuck;_start;.*;main;query;"}}) {
    program("stuck",
            fmt::format(R"(
KEPT void earlier(int depth) {{ if (depth) earlier(depth - 1); sink++; }}
KEPT void query(int size) {{ volatile char {}; pause(); sink += room[0]; }}
int main(int count, char** words) {{ alarm(60); earlier(30); query(256 * count); sink++; }})",
                        room),
            "-O2 -Wl,-z,now");
    const std::string said =
        run(fmt::format("./stuck & until grep -q ') S ' /proc/$!/stat; do :; done; {} --wall -p $! "
                        "sleep 0.1 2>&1; kill $!",
                        kRecord));
    BOOST_TEST(weight_of(stack, "--wall") >= 100, room);
    BOOST_TEST(contains(said, "a frame of unknown size") == contains(stack, "truncated"), said);
  }
}

BOOST_AUTO_TEST_CASE(a_single_long_wait_has_its_callers_though_its_dump_is_too_short) {
  // The kernel's copy ends at its size, or at a page that was never touched.
  for (const char* bytes : {"-DTOUCHED=30000", "-DTOUCHED=1"}) {
    program("waits", R"(
KEPT void query(void) {
  volatile char room[30000];
  for (int i = 0; i < TOUCHED; ++i) room[i] = 1;
  usleep(250000), usleep(250000);
  sink += room[0];
}
KEPT void serve(void) { query(); sink++; }
int main(void) { serve(); sink++; })",
            std::string("-fomit-frame-pointer -fno-stack-clash-protection ") + bytes);
    run(std::string(kRecord) + "--wall ./waits");
    BOOST_TEST(weight_of(";main;serve;query;usleep", "--wall") >= 490, bytes);
  }
  // If only some switches are sampled, nothing shows that the thread is still in the same wait.
  run(std::string(kRecord) + "-q -e context-switches -c 2 ./waits");
  BOOST_TEST(weight_of(";serve;query;usleep") == 0);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
