#include <atomic>
#include <boost/test/unit_test.hpp>
#include <future>
#include <latch>

#include "test/support/checks.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(sample_chain_test, StageTest)

using pipeline::SampleBatch;
using pipeline::SampleChain;
using Runs = pipeline::SampleStage::Runs;

// With one sample for each time.
SampleChain::BatchPointer batch_at(SampleChain& chain, const std::vector<u64>& times) {
  SampleChain::BatchPointer batch = chain.new_batch();
  for (const u64 time : times) batch->samples.emplace_back().time = time;
  return batch;
}

BOOST_AUTO_TEST_CASE(a_batch_that_overtakes_another_waits_at_a_stage_that_runs_in_order) {
  pipeline::MemoryBudget roomy(kGiB);
  SampleChain own(roomy, workers);
  std::latch second_has_passed(1);
  std::vector<u64> order;
  own.add<Probe>(
      [&](SampleBatch& batch) {
        batch.samples[0].time == 1 ? second_has_passed.wait() : second_has_passed.count_down();
      },
      Runs::in_parallel);
  own.add<Probe>([&order](SampleBatch& batch) { order.push_back(batch.samples[0].time); });
  own.push(batch_at(own, {1}));
  own.push(batch_at(own, {2}));
  own.finish(nullptr);
  BOOST_TEST(spaced(order) == "1 2");
}

BOOST_AUTO_TEST_CASE(the_reading_thread_helps_with_the_newest_batch_when_there_is_no_room) {
  pipeline::MemoryBudget roomy(kGiB);
  pipeline::WorkerPool two(2);
  SampleChain own(roomy, two);
  std::latch first_has_begun(1);
  std::promise<void> helper;
  const std::future<void> has_helped = helper.get_future();
  std::vector<u64> helped_with;
  own.add<Probe>(
      [&, reader = std::this_thread::get_id()](SampleBatch& batch) {
        if (std::this_thread::get_id() == reader) {
          helped_with.push_back(batch.samples[0].time);
          if (helped_with.size() == 3) helper.set_value();
        } else if (batch.samples[0].time == 1) {
          first_has_begun.count_down();
          has_helped.wait_for(std::chrono::seconds(10));
        }
      },
      Runs::in_parallel);
  own.push(batch_at(own, {1}));
  first_has_begun.wait();
  for (u64 time = 2; time <= 4; ++time) own.push(batch_at(own, {time}));
  own.finish(nullptr);
  BOOST_TEST(spaced(helped_with) == "4 3 2");
}

BOOST_AUTO_TEST_CASE(batches_are_smaller_with_many_jobs_or_little_memory) {
  pipeline::MemoryBudget roomy(kGiB), small(32 * kMiB);
  pipeline::WorkerPool two(2), three(3);
  BOOST_TEST(SampleChain(roomy, two).batch_bytes() == 768 * kKiB);
  BOOST_TEST(SampleChain(roomy, three).batch_bytes() == 512 * kKiB);
  BOOST_TEST(SampleChain(small, two).batch_bytes() < 256 * kKiB);
}

BOOST_AUTO_TEST_CASE(the_reading_thread_does_the_tasks_of_a_stage_that_it_waits_for) {
  std::latch has_begun(1);
  std::optional<pipeline::Task> task;
  std::promise<std::thread::id> helper;
  std::future<std::thread::id> helpers_id = helper.get_future();
  sample_chain.add<Probe>([&](SampleBatch&) {
    task.emplace(workers, [&helper] { helper.set_value(std::this_thread::get_id()); });
    has_begun.count_down();
    helpers_id.wait_for(std::chrono::seconds(10));
  });
  sample_chain.push(batch_at(sample_chain, {1}));
  has_begun.wait();
  sample_chain.finish(nullptr);
  BOOST_TEST(helpers_id.get() == std::this_thread::get_id());
}

BOOST_AUTO_TEST_CASE(few_batches_are_under_way_and_they_are_used_again) {
  std::atomic<u64> done = 0;
  sample_chain.add<Probe>([&done](SampleBatch&) { ++done; });
  std::set<const SampleBatch*> distinct;
  for (u64 time = 1; time <= 200; ++time) {
    auto batch = batch_at(sample_chain, {time});
    BOOST_REQUIRE(batch->samples.size() == 1U);
    distinct.insert(batch.get());
    sample_chain.push(std::move(batch));
    BOOST_REQUIRE(time - done <= 2);
  }
  sample_chain.finish(nullptr);
  BOOST_TEST(done == 200U);
  BOOST_TEST(distinct.size() <= 3U);
}

BOOST_AUTO_TEST_CASE(an_error_comes_after_the_earlier_batches_and_stops_the_later_ones) {
  std::vector<u64> passed;
  sample_chain.add<Probe>(
      [](SampleBatch& batch) {
        if (batch.samples[0].time >= 3)
          throw std::runtime_error(std::to_string(batch.samples[0].time));
      },
      Runs::in_parallel);
  sample_chain.add<Probe>(
      [&passed](SampleBatch& batch) { passed.push_back(batch.samples[0].time); });
  BOOST_TEST(thrown_by<std::runtime_error>([this] {
               for (u64 time = 1; time < 9; ++time)
                 sample_chain.push(batch_at(sample_chain, {time}));
               sample_chain.finish(nullptr);
             }) == "3");
  sample_chain.abandon();
  BOOST_TEST(spaced(passed) == "1 2");
}

BOOST_AUTO_TEST_CASE(a_batch_that_is_too_large_comes_again_in_halves_and_ends_as_before) {
  std::string seen;
  sample_chain.add<Probe>([](SampleBatch& batch) {
    if (batch.samples.size() > 2) throw pipeline::SampleStage::BatchTooLarge();
  });
  sample_chain.add<Probe>([&seen](SampleBatch& batch) {
    for (const pipeline::Sample& sample : batch.samples) seen += std::to_string(sample.time);
    seen += batch.ending.ends_round ? "|" : " ";
  });
  auto batch = batch_at(sample_chain, {1, 2, 3, 4, 5});
  batch->ending.ends_round = true;
  sample_chain.push(std::move(batch));
  sample_chain.finish(batch_at(sample_chain, {6}));
  BOOST_TEST(seen == "12 3 45|6 ");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
