#include "pipeline/core/block_vector.h"

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(block_vector_test)

BOOST_AUTO_TEST_CASE(items_stay_in_place_as_it_grows) {
  pipeline::BlockVector<u64> items;
  const u64* first = &items.push_back(0);
  for (u64 i = 1; i < 1'100'000; ++i) items.push_back(3 * i);
  BOOST_TEST(first == &items[0]);
  u64 wrong = 0;
  for (u64 i = 0; i < items.size(); ++i) wrong += items[i] != 3 * i ? 1 : 0;
  BOOST_TEST(wrong == 0U);
  BOOST_TEST(items.memory_use() == 1075 * 8 * kKiB);
  BOOST_TEST(reinterpret_cast<std::uintptr_t>(&items[512 * kKiB]) % pipeline::kHugePageSize == 0U);
  BOOST_TEST(&items[768 * kKiB - 1] - &items[512 * kKiB] == 256 * 1024 - 1);
}

BOOST_AUTO_TEST_CASE(clearing_keeps_the_memory_and_replacing_frees_it) {
  pipeline::BlockVector<u64> items;
  for (u64 i = 0; i < 1500; ++i) items.push_back(i);
  const u64* first = &items[0];
  items.clear();
  BOOST_TEST(&items.push_back(7) == first);
  BOOST_TEST(items.size() == 1U);
  BOOST_TEST(items.memory_use() == 16 * kKiB);
  items = {};
  BOOST_TEST(items.memory_use() == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
