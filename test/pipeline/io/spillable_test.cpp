#include "pipeline/io/spillable.h"

#include "test/support/checks.h"
#include "test/support/process_state.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(spillable_test)

using pipeline::Owner;
using pipeline::SpillableArray;

struct Room {
  pipeline::MemoryBudget budget{32 * kMiB};
  pipeline::ScratchFile scratch;
  pipeline::Storage storage{budget, scratch};
};

BOOST_FIXTURE_TEST_CASE(views_are_the_same_from_memory_and_from_disk, Room) {
  SpillableArray<u32> array(storage, {10, 20, 30, 40});
  std::vector<u32> room;
  for (const u64 charged : {16, 0, 0}) {
    BOOST_TEST(budget.used(Owner::dsos) == charged);
    BOOST_TEST(spaced(array.view(1, 2, room)) == "20 30");
    BOOST_TEST(spaced(array.view(3, 9, room)) == "40");
    BOOST_TEST(array.view(9, 1, room).empty());
    BOOST_TEST(array.spill());
  }
}

BOOST_FIXTURE_TEST_CASE(releasing_one_array_leaves_its_neighbours, Room) {
  SpillableArray<u32> before(storage, {1, 2});
  SpillableArray<u32> after(storage, {3, 4});
  {
    SpillableArray<u32> between(storage, std::vector<u32>(5000, 9));
    BOOST_TEST((before.spill() && between.spill() && after.spill()));
  }
  std::vector<u32> room;
  BOOST_TEST(spaced(before.view(0, 2, room)) == "1 2");
  BOOST_TEST(spaced(after.view(0, 2, room)) == "3 4");
}

BOOST_FIXTURE_TEST_CASE(with_a_full_disk_the_items_stay_in_memory, Room) {
  SpillableArray<u32> array(storage, {10, 20});
  const bool spilled = (FullDisk(), array.spill());
  BOOST_TEST(!spilled);
  BOOST_TEST(!array.spill());
  BOOST_TEST(budget.used(Owner::dsos) == 8U);
  std::vector<u32> room;
  BOOST_TEST(spaced(array.view(0, 2, room)) == "10 20");
}

BOOST_FIXTURE_TEST_CASE(a_text_of_any_length_ends_at_its_nul_or_with_the_array, Room) {
  const std::string texts = std::string(5000, 'x') + '\0' + "open";
  SpillableArray<char> array(storage, {texts.begin(), texts.end()});
  BOOST_TEST(array.spill());
  for (const std::size_t length : {0, 255, 256, 5000})
    BOOST_TEST((pipeline::text_at(array, 5000 - length) == std::string(length, 'x')));
  BOOST_TEST(pipeline::text_at(array, 5001) == "open");
}

BOOST_FIXTURE_TEST_CASE(reading_past_the_scratch_file_is_an_error, Room) {
  BOOST_TEST(scratch.append(formats::as_bytes("abc")).value() == 0U);
  BOOST_TEST(scratch.append(formats::as_bytes("de")).value() == 3U);
  Buffer target(3);
  BOOST_TEST(thrown_by<std::runtime_error>([&] { scratch.read(3, target); }) ==
             "a temporary file was cut short");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
