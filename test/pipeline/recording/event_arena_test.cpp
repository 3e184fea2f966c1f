#include "pipeline/recording/event_arena.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(event_arena_test)

using formats::FieldWriter;
using formats::RecordType;

BOOST_AUTO_TEST_CASE(a_made_event_is_a_copy_with_the_time_thread_and_owner_of_its_model) {
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::EventArena arena(budget);
  const pipeline::Event model{
      .time = 77, .pid = 5, .tid = 6, .misc = 1, .attr = 3, .type = RecordType::sample};
  arena.pass(model);
  arena.make(framed(RecordType::comm, 2, FieldWriter().put_name("copied")), model);
  const auto events = arena.batch().events;
  BOOST_REQUIRE(events.size() == 2U);
  BOOST_TEST(events[0].is_sample());
  BOOST_TEST((events[1].type == RecordType::comm));
  BOOST_TEST(spaced(std::vector<u64>{events[1].time, events[1].attr, events[1].misc,
                                     events[1].size}) == "77 3 2 16");
  BOOST_TEST(spaced(std::vector{events[1].pid, events[1].tid}) == "5 6");
  BOOST_TEST(formats::text_until_nul(events[1].bytes().subspan(8)) == "copied");
}

BOOST_AUTO_TEST_CASE(records_stay_whole_as_it_fills_and_a_kept_chunk_is_not_reused) {
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::EventArena arena(budget);
  const auto record = [](u8 mark) {
    return framed(RecordType::sample, 0, FieldWriter().put_bytes(Buffer(60'000, std::byte{mark})));
  };
  u8 count = 0;
  while (!arena.is_full() && count < 100) arena.make(record(count++));
  BOOST_TEST(count == 5U);
  for (u8 i = 0; i < count; ++i)
    BOOST_TEST(std::ranges::equal(arena.batch().events[i].bytes(), record(i)));

  const pipeline::Event kept = arena.batch().events[0];
  const auto reference = kept.chunk->shared_from_this();
  arena.clear();
  BOOST_TEST((arena.batch().events.empty() && !arena.is_full()));
  for (int i = 0; i < 8; ++i) arena.make(record(9));
  BOOST_TEST(std::ranges::equal(kept.bytes(), record(0)));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
