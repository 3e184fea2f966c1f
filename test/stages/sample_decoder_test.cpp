#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "test/support/stage_test.h"

namespace pipex::test {

class SampleDecoderTest : public StageTest {
 public:
  std::string decoded(const StreamBuilder& stream) {
    std::string text;
    sample_chain.add<Probe>([&text](pipeline::SampleBatch& batch) {
      for (const pipeline::Sample& sample : batch.samples)
        text +=
            fmt::format("{} {}/{} {:#x}{} period {} cpu {} chain {} event {} of {}; ", sample.time,
                        batch.thread_of(sample).pid, batch.thread_of(sample).tid, sample.address,
                        formats::is_kernel(sample.mode()) ? " kernel" : "", sample.period,
                        sample.cpu, sample.chain().size(), sample.event, sample.record_event);
    });
    feed_samples(stream.pipe());
    return text;
  }
};

BOOST_FIXTURE_TEST_SUITE(sample_decoder_test, SampleDecoderTest)

BOOST_AUTO_TEST_CASE(each_sample_has_the_fields_of_its_record) {
  StreamBuilder stream({.fields = formats::field::kCallchain | formats::field::kCpu});
  stream.sample(
      {.pid = 7, .tid = 8, .ip = 0x10, .time = 100, .period = 5, .callers = {8, 9}, .cpu = 3});
  stream.sample({.pid = 9,
                 .tid = 9,
                 .ip = 0x20,
                 .time = 200,
                 .period = 6,
                 .mode = formats::CpuMode::kernel,
                 .cpu = 1});
  BOOST_TEST(decoded(stream) ==
             "100 7/8 0x10 period 5 cpu 3 chain 4 event 0 of 0; "
             "200 9/9 0x20 kernel period 6 cpu 1 chain 2 event 0 of 0; ");
}

BOOST_AUTO_TEST_CASE(each_counter_that_has_gained_is_a_sample) {
  StreamBuilder stream({.fields = formats::field::kRead,
                        .read_format = formats::read_format::kGroup | formats::read_format::kId});
  stream.event("task-clock", 1)
      .sample({.time = 100, .counters = {2, 10, 1, 5, 2}})
      .sample({.time = 200, .counters = {2, 10, 1, 12, 2}});
  // Each of these ends a batch, so the last sample is in one that has been used before.
  stream.build_id("0123456789", "/a").sample({.time = 300, .counters = {2, 30, 1, 12, 2}});
  stream.build_id("0123456789", "/b").sample({.time = 400, .counters = {2, 31, 1, 12, 2}});
  BOOST_TEST(decoded(stream) ==
             "100 7/7 0x0 period 10 cpu -1 chain 0 event 0 of 0; "
             "100 7/7 0x0 period 5 cpu -1 chain 0 event 1 of 0; "
             "200 7/7 0x0 period 7 cpu -1 chain 0 event 1 of 0; "
             "300 7/7 0x0 period 20 cpu -1 chain 0 event 0 of 0; "
             "400 7/7 0x0 period 1 cpu -1 chain 0 event 0 of 0; ");
}

BOOST_AUTO_TEST_CASE(a_cleared_batch_has_nothing_to_decode) {
  pipeline::SampleBatch batch(budget);
  batch.raw_samples.emplace_back();
  batch.counter_gains.emplace_back();
  batch.clear();
  BOOST_TEST(batch.raw_samples.empty());
  BOOST_TEST(batch.counter_gains.empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
