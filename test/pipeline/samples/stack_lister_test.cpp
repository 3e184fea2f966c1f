#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(stack_lister_test, StageTest)

// "STACK/CALLERS:ADDRESSES" for each sample, with an apostrophe after a return address.
std::string stacks_listed(StageTest& test, const StreamBuilder& stream,
                          const pipeline::WantedFrames& wanted = {}) {
  std::string text;
  test.sample_chain.add<StageTest::Probe>([&](pipeline::SampleBatch& batch) {
    pipeline::StackLister(test.recording, wanted).list(batch);
    for (const pipeline::Sample& sample : batch.samples) {
      text += fmt::format("{}/{}:", sample.stack, batch.stacks[sample.stack].callers);
      batch.for_each_frame(sample, [&text](const pipeline::Frame& frame) {
        text += fmt::format("{:x}{}", frame.address, frame.is_return ? "'" : "");
      });
      text += ' ';
    }
  });
  test.feed_samples(stream.pipe());
  return text;
}

BOOST_AUTO_TEST_CASE(equal_samples_share_a_stack_and_equal_callers_their_frames) {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.map({8, 0x1000, 0x1000, 0, "/other"});
  stream.sample({.ip = 1, .callers = {0xa, 0xb}}).sample({.ip = 2, .callers = {0xa, 0xb}});
  stream.sample({.ip = 1, .callers = {0xa, 0xb}}).sample({.ip = 1, .callers = {0xa}});
  stream.sample({.pid = 8, .ip = 1, .callers = {0xa, 0xb}}).sample({.ip = 1});
  BOOST_TEST(stacks_listed(*this, stream) ==
             "1/1:1a'b' 2/1:2a'b' 1/1:1a'b' 3/2:1a' 4/3:1a'b' 5/0:1 ");
}

BOOST_AUTO_TEST_CASE(a_chain_that_starts_elsewhere_has_its_own_top_and_is_cut_alike) {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.sample({.ip = 1, .chain = {formats::context::kUser, 2, 0xa, 0xb}});
  stream.sample({.ip = 2, .callers = {0xa, 0xb}});
  BOOST_TEST(stacks_listed(*this, stream, {.most_frames = 2}) == "1/1:2a' 2/2:2a' ");
}

BOOST_AUTO_TEST_CASE(stray_callers_are_all_one_if_their_addresses_are_not_wanted) {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.map({7, 0x1000, 0x1000, 0, "/a"}).map({7, 0x3000, 0x1000, 0, "/b"});
  stream.map({9, 0x1000, 0x1000, 0, "/tmp/jit-9.dump"});
  // The call lies before its return address, so the third and the fourth are mapped.
  for (const u64 caller :
       {u64{0xa}, u64{0x3000}, u64{0x2000}, u64{0x3001}, formats::kTruncatedStack})
    stream.sample({.ip = 1, .callers = {caller}});
  stream.sample({.ip = 1, .callers = {0xa, 0xb}}).sample({.pid = 9, .ip = 1, .callers = {0xa}});
  stream.sample({.ip = 1, .chain = {formats::context::kUser, 1, formats::context::kUser}});
  BOOST_TEST(
      stacks_listed(*this, stream, {.unmapped_addresses = false}) ==
      fmt::format("1/1:10' 1/1:10' 2/2:12000' 3/3:13001' 4/4:1{:x}' 5/5:1a'b' 6/6:1a' 7/7:1 ",
                  formats::kTruncatedStack));
}

BOOST_AUTO_TEST_CASE(samples_of_a_process_with_a_jitdump_share_nothing) {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.map({7, 0x1000, 0x1000, 0, "/tmp/jit-7.dump"});
  stream.sample({.ip = 1, .callers = {0xa}}).sample({.ip = 1, .callers = {0xa}});
  BOOST_TEST(stacks_listed(*this, stream) == "1/1:1a' 2/2:1a' ");
}

BOOST_AUTO_TEST_CASE(a_frame_is_shared_only_where_its_address_means_the_same) {
  using formats::context::kKernel, formats::context::kUser;
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.map({8, 0x1000, 0x1000, 0, "/other"}).map({9, 0x1000, 0x1000, 0, "/tmp/jit-9.dump"});
  stream.sample({.ip = 1, .callers = {2, 2}}).sample({.ip = 1, .callers = {2}});
  stream.sample({.ip = 1, .callers = {2, 1}});
  stream.sample({.ip = 1, .chain = {kKernel, 1, kUser, 1}});
  stream.sample({.pid = 8, .ip = 1, .callers = {2}});
  stream.sample({.pid = 9, .ip = 1, .callers = {2, 2}}).sample({.pid = 9, .ip = 1});
  std::string text;
  sample_chain.add<Probe>([&](pipeline::SampleBatch& batch) {
    pipeline::StackLister(recording, {}).list(batch);
    for (const pipeline::Sample& sample : batch.samples) {
      batch.for_each_frame(sample, [&](const pipeline::Frame& frame) {
        text += fmt::format("{:x}", &frame - batch.frames.data());
      });
      text += ' ';
    }
  });
  feed_samples(stream.pipe());
  BOOST_TEST(text == "211 21 413 56 87 b9a c ");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
