#include "pipeline/core/keyed_sort.h"

#include <algorithm>
#include <numeric>

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(keyed_sort_test)

BOOST_AUTO_TEST_CASE(later_keys_are_asked_only_for_ties) {
  std::vector<u32> items{31, 12, 25, 11, 40};
  std::vector<u32> asked;
  pipeline::sort_by_keys(items, {[](u32 item) { return item / 10; },
                                 [&asked](u32 item) {
                                   asked.push_back(item);
                                   return item;
                                 }});
  BOOST_TEST(spaced(items) == "11 12 25 31 40");
  BOOST_TEST(spaced(asked) == "12 11");
}

BOOST_AUTO_TEST_CASE(many_items_come_out_as_from_a_stable_sort) {
  std::mt19937_64 random(1);
  std::vector<std::pair<u64, u64>> keys(5000);
  for (auto& key : keys) key = {(random() % 3) << 56, random() & 0xff0000000f01};
  std::vector<u32> items(keys.size());
  std::iota(items.begin(), items.end(), 0);
  std::vector<u32> wanted = items;
  std::ranges::stable_sort(wanted, {}, [&keys](u32 item) { return keys[item]; });
  pipeline::sort_by_keys(items, {[&keys](u32 item) { return keys[item].first; },
                                 [&keys](u32 item) { return keys[item].second; }});
  BOOST_TEST((items == wanted));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
