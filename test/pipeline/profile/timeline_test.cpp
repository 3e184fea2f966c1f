#include "pipeline/profile/timeline.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(timeline_test)

BOOST_AUTO_TEST_CASE(moments_keep_their_order_and_are_renumbered_on_disk_too) {
  // None, less than a block, exactly one block, and two with a rest.
  for (const u64 count : {0, 3, 16384, 40000}) {
    pipeline::Timeline timeline;
    for (u64 i = 0; i < count; ++i) timeline.add({1000 + i, static_cast<u32>(i % 3)});
    timeline.renumber({7, 8, 9});
    u64 seen = 0;
    u64 wrong = 0;
    timeline.for_each([&](const auto& moment) {
      if (moment.time != 1000 + seen || moment.entry != 7 + seen % 3) ++wrong;
      ++seen;
    });
    BOOST_TEST(seen == count);
    BOOST_TEST(wrong == 0U);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
