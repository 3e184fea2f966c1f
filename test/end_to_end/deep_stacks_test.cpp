#include "test/support/recorded.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(deep_stacks_test, Recorded, *needs_perf_events())

namespace {
// Each level takes 2 KB of a second thread's stack.
void record_depth(const Recorded& in, int depth, const std::string& build,
                  const std::string& flags = "") {
  in.program("deep", R"(
KEPT void descend(int depth) { volatile char room[2000]; room[0] = 1; depth ? descend(depth - 1) : spin(400); sink += room[0]; }
KEPT void* work(void* none) { descend(DEPTH); sink++; return 0; }
int main(void) { pthread_t other; pthread_create(&other, 0, work, 0); pthread_join(other, 0); })",
             fmt::format("-DDEPTH={} {}", depth, build));
  in.run(fmt::format("{} -e cpu-clock {} ./deep", Recorded::kRecord, flags));
}
}  // namespace

BOOST_AUTO_TEST_CASE(frame_pointers_make_a_stack_of_200_kb_whole) {
  record_depth(*this, 100, "-fno-omit-frame-pointer");
  BOOST_TEST(weight_of("^deep;[^;]*;work;descend") > 0.9 * weight_of(";spin[; ]"));
  BOOST_TEST(weight_of("^deep;descend") == 0);
}

BOOST_AUTO_TEST_CASE(without_them_the_dump_grows_unless_its_size_is_given) {
  record_depth(*this, 20, "-fomit-frame-pointer");
  BOOST_TEST(weight_of(";work;descend") > 0.5 * weight_of(";spin[; ]"));
  record_depth(*this, 20, "-fomit-frame-pointer", "--call-graph dwarf,16384");
  BOOST_TEST(weight_of("^deep;.truncated.;descend.*;spin[; ]") == weight_of(";spin[; ]"));
}

BOOST_AUTO_TEST_CASE(a_chain_at_the_kernels_limit_is_marked_and_counted_in_the_saved_recording) {
  record_depth(*this, 1000, "-fno-omit-frame-pointer", "-g");
  BOOST_TEST(weight_of("^deep;.truncated.;descend") > 200);
  BOOST_TEST(contains(
      run("pipex report -i perf.data --no-children -g folded,0,caller,address -S spin | cut -c-40"),
      "% [truncated];descend"));
  const std::string screen = run("TERM=dumb script -qec 'pipex report -i perf.data' /dev/null");
  BOOST_TEST((contains(screen, "% of the stacks are") && !contains(screen, "frame pointers")),
             screen);
}

#ifdef __x86_64__
BOOST_AUTO_TEST_CASE(a_frame_pointer_that_points_at_itself_is_no_deep_stack) {
  program("loop", R"(
int main(void) {
  void* frame[2] = {frame, (void*)8};
  asm volatile("mov %0, %%rbp; 1: dec %1; jnz 1b" : : "r"(frame), "c"(200000000L) : "rbp", "memory");
  _exit(0);
})",
          "-fomit-frame-pointer");
  const std::string said = shell(std::string(kRecord) + "-e cpu-clock -g ./loop").err;
  BOOST_TEST(said.find("max_stack") == std::string::npos, said);
  BOOST_TEST(contains(shell("pipex report -i perf.data").err, "in code without frame pointers"));
}
#endif

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
