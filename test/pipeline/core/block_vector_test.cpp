#include "pipeline/core/block_vector.h"

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(block_vector_test)

BOOST_AUTO_TEST_CASE(items_stay_in_place_as_it_grows) {
  pipeline::BlockVector<u64> items;
  const u64* first = &items.push_back(0);
  for (u64 i = 1; i < 300'000; ++i) items.push_back(3 * i);
  BOOST_TEST(first == &items[0]);
  BOOST_TEST(items[262'143] == 786'429U);
  BOOST_TEST(items[299'999] == 899'997U);
  BOOST_TEST(items.memory_use() == 293 * 8 * kKiB);
}

BOOST_AUTO_TEST_CASE(clearing_and_replacing_destroy_the_items) {
  const auto shared = std::make_shared<int>();
  pipeline::BlockVector<std::shared_ptr<int>> items;
  for (int i = 0; i < 1500; ++i) items.push_back(shared);
  items.clear();
  BOOST_TEST(shared.use_count() == 1);
  BOOST_TEST(items.memory_use() == 2048 * sizeof(shared));
  items.push_back(shared);
  items = {};
  BOOST_TEST(shared.use_count() == 1);
  BOOST_TEST(items.memory_use() == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
