#include "pipeline/tables/stack_series.h"

#include <map>

#include "test/support/checks.h"

namespace pipex::test {
namespace {
using pipeline::StackSeries;

// Entry N is at frame N, which the root has called, and whose name is N + 1.
StackSeries series_of(const pipeline::TimeBins& bins, u32 entries, u64 most_bytes) {
  std::vector<std::optional<StackSeries::Key>> keys(1);
  std::vector<StackSeries::Frame> frames(1);
  for (u32 frame = 1; frame <= entries; ++frame) {
    keys.emplace_back(StackSeries::Key{frame, 0, 0, 0, 0});
    frames.push_back({0, frame + 1});
  }
  return {bins, keys, frames, most_bytes};
}
}  // namespace

BOOST_AUTO_TEST_SUITE(stack_series_test)

BOOST_AUTO_TEST_CASE(weights_are_exact_multiples_of_a_unit_and_empty_bins_are_skipped) {
  pipeline::TimeBins bins(kMiB);
  for (const u64 millisecond : {10, 11, 15, 31}) bins.add(millisecond * 1'000'000, 1, 300);
  bins.add(20'000'000, 0, 7);
  const StackSeries all = series_of(bins, 1, kMiB);
  BOOST_TEST(spaced(std::array{all.bin_ns, all.first_bin, all.bin_count, all.unit}) ==
             "5000000 2 5 300");
  BOOST_TEST(spaced(all.series.at(0).weights) == "2 1 -2 1");
}

BOOST_AUTO_TEST_CASE(what_does_not_fit_is_merged_and_no_weight_is_lost) {
  constexpr u32 kEntries = 20'000;
  std::mt19937 random(1);
  pipeline::TimeBins bins(16 * kMiB);
  u64 whole = 0;
  u64 of_first = 0;
  for (u64 sample = 0; sample < 60'000; ++sample) {
    const auto entry = static_cast<u32>(sample % 2 == 0 ? 1 : 2 + random() % (kEntries - 1));
    const u64 period = 1'000'000 + random() % 1000;
    bins.add(sample * 1'000'000, entry, period);
    whole += period;
    of_first += entry == 1 ? period : 0;
  }
  const StackSeries all = series_of(bins, kEntries, 30'000);
  std::map<std::pair<u32, u32>, u64> sums;
  u64 sum = 0;
  u64 bytes = 0;
  for (const auto& [key, weights] : all.series) {
    bytes += spaced(weights).size();
    for (const i64 weight : weights) {
      sums[{key.frame, key.leaf}] += static_cast<u64>(std::max<i64>(weight, 0)) * all.unit;
      sum += static_cast<u64>(std::max<i64>(weight, 0)) * all.unit;
    }
  }
  BOOST_TEST(bytes < 30'000U);
  BOOST_TEST(all.bin_ns > 20'000'000U);
  BOOST_TEST(sums.contains({0, StackSeries::kSmall}));
  BOOST_TEST((sums[{1, 0}] - of_first + all.unit / 2 <= all.unit));
  BOOST_TEST(static_cast<double>(sum) == static_cast<double>(whole),
             boost::test_tools::tolerance(0.001));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
