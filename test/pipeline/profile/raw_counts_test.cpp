#include "pipeline/profile/raw_counts.h"

#include <fmt/core.h>

#include "test/support/checks.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(raw_counts_test, StageTest)

namespace {
constexpr u64 kUserMarker = formats::context::kUser;

// "ADDRESS<CALLERS COUNT/PERIOD" for each key.
std::string keys_of(const pipeline::RawCounts& counts) {
  std::string text;
  for (u32 id = 0; id < counts.keys.size(); ++id) {
    text += fmt::format("{}<{} {}/{}; ", counts.keys[id].address,
                        spaced(counts.words_of(static_cast<u32>(counts.keys[id].callers))),
                        counts.keys.value(id).samples, counts.keys.value(id).period);
  }
  return text;
}

u32 source_named(pipeline::RawCounts& counts, pipeline::Machine& host, std::string_view comm) {
  return counts.source_of({.comm = comm}, CpuMode::user, host.thread(7, 7).process->maps, host);
}
}  // namespace

BOOST_AUTO_TEST_CASE(like_samples_share_a_key_and_like_callers_their_words) {
  const auto chunk = std::make_shared<pipeline::Chunk>(budget, 8);
  pipeline::RawCounts counts(budget, workers, {.keeps_moments = true});
  const u32 app = source_named(counts, context.tasks.host(), "app");
  BOOST_TEST(source_named(counts, context.tasks.host(), std::string("app")) == app);
  const u32 other = source_named(counts, context.tasks.host(), "other");
  const std::vector<std::vector<u64>> chains{
      {kUserMarker, 1, 8, 9}, {kUserMarker, 2, 8, 9}, {kUserMarker, 1, 8, 9}, {kUserMarker, 1}};
  u64 time = 100;
  for (const auto& words : chains)
    counts.add(app, words[1], formats::Words(words), chunk.get(), 10, time++);
  counts.add(other, 1, {}, chunk.get(), 5, 50);
  counts.commit();
  BOOST_TEST(keys_of(counts) == "1<8 9 2/20; 2<8 9 1/10; 1< 1/10; 1< 1/5; ");
  BOOST_TEST(counts.words.size() == 2U);
  BOOST_TEST((counts.times.first == 50 && counts.times.last == 103));
  BOOST_TEST((counts.moments[2].key == 0 && counts.moments[2].time == 102));
  counts.clear();
  BOOST_TEST(counts.size_in_bytes() == 0U);
}

BOOST_AUTO_TEST_CASE(chains_whose_hashes_collide_stay_apart) {
  // The second word of a lane can undo whatever the first did to it.
  const u64 undoing =
      std::rotl(pipeline::hash_step(0, 1), 29) ^ std::rotl(pipeline::hash_step(0, 2), 29);
  const std::vector<u64> first{1, 5, 0, 6};
  const std::vector<u64> second{2, 5, undoing, 6};
  BOOST_REQUIRE(pipeline::hash_of_words(formats::Words(first), 0) ==
                pipeline::hash_of_words(formats::Words(second), 0));
  const auto chunk = std::make_shared<pipeline::Chunk>(budget, 8);
  pipeline::RawCounts counts(budget, workers, {});
  const u32 app = source_named(counts, context.tasks.host(), "app");
  for (const auto* words : {&first, &second, &second, &first, &second})
    counts.add(app, 3, formats::Words(*words), chunk.get(), 1, 0);
  counts.commit();
  BOOST_TEST(keys_of(counts) == fmt::format("3<1 5 0 6 2/2; 3<2 5 {} 6 3/3; ", undoing));
}

BOOST_AUTO_TEST_CASE(a_checkpoint_gives_the_size_at_the_one_before_whatever_was_committed_between) {
  pipeline::RawCounts counts(budget, workers, {});
  const u32 app = source_named(counts, context.tasks.host(), "app");
  counts.add(app, 1, {}, nullptr, 1, 0);
  BOOST_TEST(counts.checkpoint() == 0U);
  counts.commit();
  const u64 with_one_key = counts.size_in_bytes();
  counts.add(app, 2, {}, nullptr, 1, 0);
  counts.commit();
  BOOST_TEST(counts.size_in_bytes() > with_one_key);
  BOOST_TEST(counts.checkpoint() == with_one_key);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
