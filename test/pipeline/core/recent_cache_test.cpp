#include "pipeline/core/recent_cache.h"

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(recent_cache_test)

BOOST_AUTO_TEST_CASE(an_empty_slot_is_a_miss_also_for_a_key_of_zeros) {
  pipeline::RecentCache<u64, u32> cache(kKiB);
  BOOST_TEST(cache.memory_use() == 0U);
  BOOST_TEST(cache.find(0) == nullptr);
  BOOST_TEST(cache.find(5) == nullptr);
  cache.put(5, 9);
  cache.prefetch_all();
  BOOST_TEST(*cache.find(5) == 9U);
  BOOST_TEST(cache.memory_use() == kKiB);
  cache.clear();
  BOOST_TEST(cache.find(5) == nullptr);
}

BOOST_AUTO_TEST_CASE(a_full_cache_forgets_and_never_gives_another_keys_value) {
  pipeline::RecentCache<u64, u64> cache(100);
  for (u64 key = 0; key < 1000; ++key) cache.put(key, key + 1);
  u64 wrong = 0;
  u64 misses = 0;
  for (u64 key = 0; key < 1000; ++key) {
    const u64* value = cache.find(key);
    misses += value == nullptr ? 1 : 0;
    wrong += value != nullptr && *value != key + 1 ? 1 : 0;
  }
  BOOST_TEST(wrong == 0U);
  BOOST_TEST(misses == 996U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
