#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(deferred_callchains_test, Workspace)

namespace {
struct Deferring : StreamBuilder {
  Deferring() : StreamBuilder({.fields = formats::field::kCallchain, .flags = u64{1} << 38}) {}
  Deferring& kernel_part(i32 pid, u64 address, u64 cookie) {
    sample(
        {.pid = pid,
         .mode = CpuMode::kernel,
         .chain = {formats::context::kKernel, address, formats::context::kUserDeferred, cookie}});
    return *this;
  }
  Deferring& user_part(i32 pid, u64 address, u64 cookie) {
    side(RecordType::callchain_deferred, 2, fields().put(cookie).put(u64{1}).put(address), pid);
    return *this;
  }
};
constexpr const char* kPrintChains = "pipex script -F ip | xargs";
}  // namespace

BOOST_AUTO_TEST_CASE(deferred_frames_join_their_sample_also_after_inject) {
  const Binary a = library("a.so", {"leaf", "root"});
  Deferring stream;
  stream.map(a.code());
  stream.kernel_part(7, 8, 99).side(
      RecordType::callchain_deferred, 2,
      stream.fields().put(u64{99}).put(u64{2}).put(a.at("leaf")).put(a.at("root")));
  BOOST_TEST(stacks(run("pipex inject -B", stream.pipe())) == "1 root;leaf;[unknown]");
}

BOOST_AUTO_TEST_CASE(one_user_part_serves_all_waiting_samples_of_its_own_thread) {
  Deferring stream;
  stream.kernel_part(7, 0xa1, 5)
      .kernel_part(8, 0xb1, 5)
      .kernel_part(7, 0xa2, 5)
      .round()
      .round()
      .round();
  stream.user_part(7, 0xa0, 5).user_part(8, 0xb0, 5);
  BOOST_TEST(run(kPrintChains, stream.pipe()) == "a1 a0 b1 b0 a2 a0\n");
}

BOOST_AUTO_TEST_CASE(a_sample_whose_user_part_was_lost_takes_no_other) {
  BOOST_TEST(run(kPrintChains, Deferring()
                                   .kernel_part(7, 0xa1, 5)
                                   .kernel_part(7, 0xa2, 6)
                                   .user_part(7, 0xa0, 6)
                                   .pipe()) == "a1 a2 a0\n");
}

BOOST_AUTO_TEST_CASE(an_exit_or_the_end_lets_waiting_samples_go) {
  Deferring stream;
  stream.kernel_part(8, 0xb1, 5).kernel_part(7, 0xa1, 6).exit(7).sample({.pid = 9, .ip = 0xc1});
  BOOST_TEST(run(kPrintChains, stream.pipe()) == "b1 a1 c1\n");
}

BOOST_AUTO_TEST_CASE(
    a_sample_keeps_its_place_and_its_command_however_much_comes_before_its_user_part) {
  Deferring stream;
  stream.comm(7, "before");
  stream.kernel_part(7, 0xa1, 5).comm(7, "after");
  for (int i = 0; i < 400; ++i)
    stream.sample({.pid = 8, .chain = std::vector<u64>(4000, 0xb1)}).round();
  stream.user_part(7, 0xa0, 5);
  BOOST_TEST(
      run("pipex script -F comm,ip --max-stack 2 --memory-limit 32M | xargs -n 3 | uniq -c | xargs",
          stream.pipe()) == "1 before a1 a0 400 :8 b1 b1\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
