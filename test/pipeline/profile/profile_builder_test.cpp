#include "pipeline/profile/profile_builder.h"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <thread>

namespace pipex::test {

struct BuilderTest {
  // An entry of one sample, whose callers are given the hash {hash}.
  void add(const std::vector<pipeline::FrameId>& callers, pipeline::FrameId leaf, u32 hash = 0) {
    pipeline::StackBatch& batch = builder.batch();
    const auto added = batch.add_callers(callers);
    batch.set_hash(added, {hash});
    batch.add_weight(batch.add_entry(0, leaf, added, std::array{leaf}), {1, 10});
  }
  // Leaf first.
  std::string text_of(pipeline::StackId stack) {
    std::string text;
    for (; stack != 0; stack = builder.profile().stacks[stack].caller)
      text += std::to_string(builder.profile().stacks[stack].frame);
    return text;
  }
  std::string entries() {
    const pipeline::Profile& profile = builder.profile();
    std::string text;
    for (u32 id = 0; id < profile.entries.size(); ++id)
      text += fmt::format("{}={} ", text_of(profile.entries[id].stack),
                          profile.entries.value(id).period);
    return text;
  }

  pipeline::MemoryBudget budget{32 * kMiB};
  pipeline::Selection everything;
  pipeline::ProfileBuilder builder{budget, {.details = pipeline::Detail::stacks}, {}, everything};
};

BOOST_FIXTURE_TEST_SUITE(profile_builder_test, BuilderTest)

BOOST_AUTO_TEST_CASE(only_queued_batches_are_inserted_and_in_their_order) {
  add({1, 2}, 3);
  builder.queue_batch();
  add({1}, 4);
  add({1, 2}, 3);
  builder.queue_batch();
  add({}, 5);
  BOOST_TEST(entries() == "");
  builder.insert_queued();
  BOOST_TEST(entries() == "321=20 41=10 ");
  builder.commit();
  builder.commit();
  BOOST_TEST(entries() == "321=20 41=10 5=10 ");
}

BOOST_AUTO_TEST_CASE(the_stacks_of_callers_are_told_once_when_they_are_inserted) {
  std::string told;
  const auto tell = [&](const pipeline::StackBatch& batch) {
    batch.for_each_hash([&](const auto& hash, pipeline::StackId stack) {
      told += fmt::format("{}:{} ", hash[0], text_of(stack));
    });
  };
  add({1, 2}, 3, 70);
  builder.queue_batch();
  builder.take_inserted(tell);
  BOOST_TEST(told == "");
  for (const u32 hash : {80, 90, 100}) {
    add({hash / 10}, 3, hash);
    builder.commit(tell);
  }
  BOOST_TEST(told == "70:21 80:8 90:9 100:10 ");
}

BOOST_AUTO_TEST_CASE(one_thread_fills_batches_while_another_inserts_them) {
  constexpr u32 kCount = 20'000;
  std::jthread inserter([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) builder.insert_queued();
  });
  pipeline::Profile& profile = builder.profile();
  for (u32 i = 0; i < kCount; ++i) {
    add({1, 2}, profile.frames.intern({.offset = i / 2}));
    if (i % 7 == 0) builder.queue_batch();
    if (i % 11 == 0) builder.take_inserted([](const auto&) {});
    if (i % 500 == 0) builder.commit();
  }
  builder.commit();
  inserter = {};
  BOOST_REQUIRE(profile.entries.size() == kCount / 2);
  u32 wrong = 0;
  for (u32 id = 0; id < profile.entries.size(); ++id)
    wrong += profile.entries[id].leaf != id + 1 || profile.entries.value(id).samples != 2 ? 1 : 0;
  BOOST_TEST(wrong == 0U);
  BOOST_TEST(budget.used(pipeline::Owner::results) == profile.memory_use());
}

BOOST_AUTO_TEST_CASE(the_free_part_falls_to_zero_at_the_quota) {
  BOOST_TEST(builder.free_part() > 0.95);
  for (u32 leaf = 1; !builder.is_over_quota(); builder.commit()) {
    BOOST_TEST(builder.free_part() > 0);
    for (int i = 0; i < 10'000; ++i) add({}, leaf++);
  }
  BOOST_TEST(builder.free_part() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
