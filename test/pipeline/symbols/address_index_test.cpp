#include "pipeline/symbols/address_index.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(address_index_test)

using pipeline::AddressEntry;

struct Indexed {
  std::string refs_before(u64 address, std::size_t count) const {
    std::vector<u32> refs;
    std::vector<AddressEntry> room;
    for (const AddressEntry& entry : index.preceding(address, count, room))
      refs.push_back(entry.ref);
    return spaced(refs);
  }
  pipeline::MemoryBudget budget{32 * kMiB};
  pipeline::ScratchFile scratch;
  pipeline::AddressIndex index{{budget, scratch}};
};

BOOST_FIXTURE_TEST_CASE(only_the_nearest_entry_can_hold_an_address, Indexed) {
  index.add_segment({});
  BOOST_TEST(index.empty());
  index.add_segment({{120, 10, 2}, {100, 100, 1}});
  BOOST_TEST(!index.find(99));
  BOOST_TEST(index.find(100).value().ref == 1U);
  BOOST_TEST(index.find(129).value().ref == 2U);
  BOOST_TEST(!index.find(130));
  BOOST_TEST(refs_before(130, 5) == "1 2");
}

BOOST_FIXTURE_TEST_CASE(entries_with_one_start_keep_their_order_across_segments, Indexed) {
  index.add_segment({{20, 1, 3}, {10, 1, 1}, {20, 1, 4}});
  index.add_segment({{15, 1, 2}, {20, 1, 5}, {21, 1, 6}});
  BOOST_TEST(refs_before(20, 9) == "1 2 3 4 5");
  BOOST_TEST(refs_before(20, 2) == "4 5");
}

BOOST_FIXTURE_TEST_CASE(looking_back_crosses_pages_in_memory_and_on_disk, Indexed) {
  std::vector<AddressEntry> entries;
  for (u32 i = 0; i < 600; ++i) entries.push_back({u64{16} * i, 8, i});
  index.add_segment(entries);
  for (const u64 charged : {9600, 0}) {
    BOOST_TEST(budget.used(pipeline::Owner::dsos) == charged);
    BOOST_TEST(refs_before(16 * 256 - 1, 3) == "253 254 255");
    BOOST_TEST(refs_before(16 * 256, 3) == "254 255 256");
    BOOST_TEST(refs_before(~u64{0}, 2) == "598 599");
    BOOST_TEST(index.spill());
  }
}

BOOST_FIXTURE_TEST_CASE(with_no_room_a_segment_spills_as_it_is_added, Indexed) {
  const pipeline::Charge all(budget, pipeline::Owner::results, budget.usable());
  index.add_segment({{10, 1, 1}});
  BOOST_TEST(budget.used(pipeline::Owner::dsos) == 0U);
  BOOST_TEST(index.find(10).value().ref == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
