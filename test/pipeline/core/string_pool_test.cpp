#include "pipeline/core/string_pool.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(string_pool_test)

BOOST_AUTO_TEST_CASE(each_text_is_kept_once_and_zero_is_the_empty_one) {
  pipeline::StringPool pool;
  BOOST_TEST(pool.intern("pear") == 1U);
  BOOST_TEST(pool.intern({"pear\0", 5}) == 2U);
  BOOST_TEST(pool.intern("apple") == 3U);
  BOOST_TEST(pool.intern("pear") == 1U);
  BOOST_TEST(pool.intern("") == 0U);
  BOOST_TEST(pool.size() == 4U);
  BOOST_TEST(spaced(pool.ranks()) == "0 2 3 1");
}

BOOST_AUTO_TEST_CASE(views_stay_good_while_the_pool_grows) {
  pipeline::StringPool pool;
  const std::string_view first = pool[pool.intern("first")];
  const std::string large = noise(100'000);
  for (int i = 0; i < 10'000; ++i) pool.intern("function_" + std::to_string(i));
  BOOST_TEST((pool[pool.intern(large)] == large));
  BOOST_TEST((first.data() == pool[1].data()));
  BOOST_TEST(first == "first");
  BOOST_TEST(pool[10'001] == "function_9999");
  BOOST_TEST(pool.memory_use() > 100'000U + 10'000U * (12 + 16));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
