#include "test/support/recorded.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(unsampled_time_test, Recorded, *needs_perf_events())

BOOST_AUTO_TEST_CASE(threads_that_end_before_their_first_sample_are_warned_of) {
  program("requests", R"(
void* work(void* none) { spin(2); return 0; }
int main(int count, char** words) {
  pthread_t thread;
  for (int i = 0; i < 500; ++i) pthread_create(&thread, 0, work, 0), pthread_join(thread, 0);
})");
  const std::string record = "pipex record -N -e cpu-clock -g ";
  BOOST_TEST(
      contains(shell(record + "-F 200 ./requests").err, "shares are wrong: 501 threads ended"));
  BOOST_TEST(contains(shell(record + "-F 1150 ./requests").err, "shares are wrong"));
  BOOST_TEST(!contains(shell(record + "-F 5000 ./requests").err, "has no samples"));
}

BOOST_AUTO_TEST_CASE(time_in_a_kernel_that_is_not_sampled_is_not_blamed_on_threads) {
  program("reader", R"(
char bytes[1 << 20];
void* work(void* none) { return 0; }
int main(void) {
  pthread_t thread;
  for (int i = 0; i < 150; ++i) pthread_create(&thread, 0, work, 0), pthread_join(thread, 0);
  for (int file = open("/dev/urandom", 0); used() < 150000;) sink += read(file, bytes, sizeof bytes);
  spin(800);
})");
  BOOST_TEST(!contains(shell("pipex record -N -g -e cpu-clock:u ./reader").err, "threads ended"));
}

BOOST_AUTO_TEST_CASE(an_ordinary_user_is_told_of_time_in_the_kernel,
                     *needs_root() * needs_usual_paranoia()) {
  program("reader", R"(
char bytes[1 << 20];
int main(int count, char** words) {
  spin(atoi(words[1]));
  for (int file = open("/dev/urandom", 0); used() < 400000;) sink += read(file, bytes, sizeof bytes);
})");
  const auto warns = [this](const std::string& line) {
    return contains(shell(kAsNobody + line).err,
                    "of CPU time was in the kernel and has no samples");
  };
  BOOST_TEST(warns("nobody record -N -o 1 ./reader 100"));
  BOOST_TEST(!warns("nobody record -N -o 2 ./reader 400"));
  BOOST_TEST(!warns("nobody record -N -o 3 -e cpu-clock:u ./reader 100"));
  BOOST_TEST(!warns("pipex record -N -o 4 ./reader 100"));
  BOOST_TEST(!warns("nobody record -N -o 6 --wall ./reader 100"));
  BOOST_TEST(!warns("nobody record -N -o 5 -e page-faults ./reader 100"));
}

BOOST_AUTO_TEST_CASE(an_exec_with_other_privileges_is_warned_of, *needs_root()) {
  program("busy", "int main(void) { spin(300); }");
  program("as", R"(
int main(int count, char** words) {
  return seteuid(atoi(words[1])) || execl("./busy", "busy", NULL);
})");
  const std::string record = "chmod 755 .; pipex record -N -e cpu-clock ./as ";
  BOOST_TEST(contains(shell(record + "65534").err, "stops recording a process that execs"));
  BOOST_TEST(!contains(shell(record + "0").err, "has no samples"));
  BOOST_TEST(
      !contains(shell("./busy; exec " PIPEX_BINARY_DIR "/pipex record -N -e cpu-clock true").err,
                "stops recording"));
}

BOOST_AUTO_TEST_CASE(children_that_outlive_the_command_are_warned_of) {
  const auto warns = [this](const std::string& script) {
    return contains(shell("pipex record -N sh -c '" + script + "'").err, "are still running");
  };
  BOOST_TEST(warns("sleep 2 >/dev/null 2>&1 &"));
  BOOST_TEST(!warns("sleep 0.01 & wait"));
  BOOST_TEST(!warns("sleep 0.005 &"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
