#include "pipeline/profile/time_bins.h"

#include <map>

#include "pipeline/profile/profile.h"
#include "test/support/checks.h"

namespace pipex::test {
namespace {
using pipeline::TimeBins;
using BinSums = std::map<std::pair<u64, u32>, u64>;
constexpr u64 kOneMs = 1'000'000;

BinSums sums_in_bins(const TimeBins& bins, u64 width) {
  BinSums sums;
  bins.for_each(width, [&sums](u64 bin, u32 entry, u64 period) { sums[{bin, entry}] += period; });
  return sums;
}
}  // namespace

BOOST_AUTO_TEST_SUITE(time_bins_test)

BOOST_AUTO_TEST_CASE(a_wait_is_divided_among_the_bins_that_it_covers) {
  TimeBins bins(kMiB);
  bins.add_lasting(8 * kOneMs, 13 * kOneMs, 1);
  bins.add_lasting(9 * kOneMs, 3 * kOneMs, 2);
  bins.add(31 * kOneMs, 0, 7);
  const BinSums wanted{{{0, 1}, 2 * kOneMs}, {{1, 1}, 10 * kOneMs}, {{2, 1}, kOneMs},
                       {{0, 2}, kOneMs},     {{1, 2}, 2 * kOneMs},  {{3, 0}, 7}};
  BOOST_TEST((sums_in_bins(bins, 10 * kOneMs) == wanted));
  BOOST_TEST((bins.span() == std::pair(5 * kOneMs, 35 * kOneMs)));
  bins.renumber({pipeline::kLeftOutEntry, 0, 0});
  BOOST_TEST((sums_in_bins(bins, 100 * kOneMs) == BinSums{{{0, 0}, 16 * kOneMs}}));
}

BOOST_AUTO_TEST_CASE(a_long_run_gets_wider_bins_and_keeps_every_weight_in_its_bin) {
  std::mt19937 random(1);
  TimeBins small(24 * kKiB);
  TimeBins large(64 * kMiB);
  for (u64 time = 0; time < 100'000 * kOneMs; time += random() % (4 * kOneMs)) {
    const auto entry = static_cast<u32>(random() % 7);
    const u64 length = random() % (entry == 0 ? 300 * kOneMs : 8 * kOneMs);
    for (TimeBins* bins : {&small, &large})
      entry < 3 ? bins->add_lasting(time, length, entry) : bins->add(time, entry, length);
    BOOST_REQUIRE(small.memory_use() < 25 * kKiB);
  }
  BOOST_TEST(large.width() == 5 * kOneMs);
  BOOST_TEST(small.width() % (1000 * kOneMs) == 0U);
  BOOST_TEST((sums_in_bins(small, small.width()) == sums_in_bins(large, small.width())));
}

BOOST_AUTO_TEST_CASE(a_wait_of_years_is_visited_in_few_bins) {
  TimeBins bins(24 * kKiB);
  bins.add_lasting(0, ~u64{0}, 0);
  BOOST_TEST(sums_in_bins(bins, bins.affordable_width(0)).size() <= 1025U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
