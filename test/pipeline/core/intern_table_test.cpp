#include "pipeline/core/intern_table.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(intern_table_test)

BOOST_AUTO_TEST_CASE(keys_are_numbered_as_they_come_and_keep_their_first_value) {
  pipeline::InternTable<u64, int> table;
  BOOST_TEST(!table.find(0));
  BOOST_TEST(table.intern(50, 1) == 0U);
  BOOST_TEST(table.intern(0, 2) == 1U);
  BOOST_TEST(table.intern(50, 3) == 0U);
  BOOST_TEST(table.value(0) == 1);
  BOOST_TEST(table[1] == 0U);
  BOOST_TEST(table.size() == 2U);
  BOOST_TEST(!table.contains(50 + (u64{1} << 32)));
}

BOOST_AUTO_TEST_CASE(growing_changes_no_number_and_moves_no_item) {
  using Key = std::array<u32, 3>;
  pipeline::InternTable<Key> table;
  const Key* first = &table[table.intern({0, 0, 0})];
  u32 wrong = 0;
  for (u32 i = 0; i < 20'000; ++i) wrong += table.intern({i % 3, 0, i << 12}) != i ? 1 : 0;
  for (u32 i = 0; i < 20'000; ++i)
    wrong += table.find({i % 3, 0, i << 12}) != i || table.contains({i % 3, 1, i << 12}) ? 1 : 0;
  BOOST_TEST(wrong == 0U);
  BOOST_TEST(first == &table[0]);
  BOOST_TEST(table.memory_use() >= 20'000U * 16);
  BOOST_TEST(table.memory_use() <= 20'000U * 24);
}

BOOST_AUTO_TEST_CASE(a_large_table_grows_by_less_than_doubling) {
  pipeline::InternTable<u32> table;
  u32 wrong = 0;
  for (u32 i = 0; i < 800'000; ++i) wrong += table.intern(i * i + i) != i ? 1 : 0;
  for (u32 i = 0; i < 800'000; i += 7)
    wrong += table.find(i * i + i) != i || table.contains(i * i + i + 1) ? 1 : 0;
  BOOST_TEST(wrong == 0U);
  BOOST_TEST((table.memory_use() - 800'000 * sizeof(u32)) / kMiB == 6U);
}

BOOST_AUTO_TEST_CASE(many_keys_at_once_are_numbered_as_one_by_one) {
  pipeline::InternTable<u64> table;
  std::vector<u64> keys(5000);
  for (u64 i = 0; i < keys.size(); ++i) keys[i] = (i / 2) << 20;
  std::vector<u32> ids(keys.size());
  table.intern_all(keys, ids);
  BOOST_TEST(table.size() == 2500U);
  BOOST_TEST((ids[1] == 0 && ids[2] == 1 && ids[4999] == 2499));
  std::string found;
  table.find_all(std::array<u64, 2>{7, 7 << 20}, [&found](std::size_t at, u32 id) {
    found += std::to_string(at) + ':' + std::to_string(id);
  });
  BOOST_TEST(found == "1:7");
  table.clear();
  BOOST_TEST(!table.contains(0));
  BOOST_TEST(table.intern(9) == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
