#include "pipeline/tables/stack_series.h"

#include <fmt/format.h>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <numeric>

#include "pipeline/core/intern_table.h"

namespace pipex::pipeline {
namespace {

class SeriesMaker {
 public:
  using Key = StackSeries::Key;

  SeriesMaker(const TimeBins& bins, std::span<const std::optional<Key>> keys,
              std::span<const StackSeries::Frame> frames, u64 most_bytes)
      : bins_(bins), frames_(frames), most_bytes_(most_bytes) {
    numbers_.reserve(keys.size());
    for (const auto& key : keys) numbers_.push_back(key ? keys_.intern(*key) : kLeftOut);
  }

  // Keeps so many frames, names and wakers, which must be fewer than before.
  void merge_keys(u32 kept) {
    const auto small_beyond = [kept](u32 number) {
      return number < std::max(kept, 2U) ? number : StackSeries::kSmall;
    };
    std::vector<u32> kept_callers(frames_.size());
    for (u32 frame = 1; frame < frames_.size(); ++frame)
      kept_callers[frame] = frame < kept ? frame : kept_callers[frames_[frame].caller];
    const InternTable<Key> before = std::exchange(keys_, {});
    std::vector<u32> merged(before.size());
    for (u32 id = 0; id < before.size(); ++id) {
      Key key = before[id];
      if (key.leaf == StackSeries::kNone && key.frame >= kept) key.leaf = frames_[key.frame].name;
      merged[id] = keys_.intern({kept_callers[key.frame], small_beyond(key.leaf), key.thread,
                                 key.state, small_beyond(key.waker)});
    }
    for (u32& number : numbers_) number = number != kLeftOut ? merged[number] : kLeftOut;
  }

  // Returns false if the series do not fit.
  bool fill(StackSeries& result) {
    if (!sum_bins(result)) return false;
    boost::sort::pdqsort_branchless(
        sums_.begin(), sums_.end(), [](const Sum& left, const Sum& right) {
          return (u64{left.key} << 32 | left.bin) < (u64{right.key} << 32 | right.bin);
        });
    result.unit = unit();
    result.series.clear();
    u64 bytes = 0;
    for (auto first = sums_.begin(), end = first; first != sums_.end(); first = end) {
      while (end != sums_.end() && end->key == first->key) ++end;
      result.series.push_back({keys_[first->key], weights_of({first, end}, result.unit)});
      bytes += kBytesOfKey;
      for (const i64 weight : result.series.back().weights)
        bytes += fmt::format_int(weight).size() + 1;
    }
    return bytes <= most_bytes_;
  }

 private:
  struct Sum {
    u32 key, bin;
    u64 period;
  };
  static constexpr u32 kLeftOut = ~u32{0};
  static constexpr u64 kBytesOfKey = 26;

  bool sum_bins(const StackSeries& result) {
    constexpr u64 kBytesOfWeight = 2, kBytesOfSkip = 3;
    std::vector<u32> latest(keys_.size());  // The place of each key's last sum, plus one.
    u64 least_bytes = keys_.size() * kBytesOfKey;
    sums_.clear();
    bins_.for_each(result.bin_ns, [&](u64 from_origin, u32 entry, u64 period) {
      if (least_bytes > most_bytes_ || numbers_[entry] == kLeftOut) return;
      const u32 key = numbers_[entry];
      const auto bin = static_cast<u32>(from_origin - result.first_bin);
      const u32 gap = latest[key] == 0 ? 1 : bin - sums_[latest[key] - 1].bin;
      if (gap == 0) {
        sums_[latest[key] - 1].period += period;
        return;
      }
      least_bytes += kBytesOfWeight + (gap > 1 ? kBytesOfSkip : 0);
      sums_.push_back({key, bin, period});
      latest[key] = static_cast<u32>(sums_.size());
    });
    return least_bytes <= most_bytes_;
  }

  u64 unit() const {
    constexpr u64 kBytesOfExactWeight = 24, kUnitsInMeanSum = 50;
    u64 divisor = 0;
    u64 whole = 0;
    for (const Sum& sum : sums_) {
      if (divisor == 0 || sum.period % divisor != 0) divisor = std::gcd(divisor, sum.period);
      whole += sum.period;
    }
    divisor = std::max<u64>(divisor, 1);
    if (sums_.size() * kBytesOfExactWeight <= most_bytes_) return divisor;
    const u64 rounded = whole / sums_.size() / kUnitsInMeanSum;
    return rounded > 10 * divisor ? rounded : divisor;
  }

  // What rounding leaves goes to the next bin, so that no range is off by a whole unit.
  static std::vector<i64> weights_of(std::span<const Sum> sums, u64 unit) {
    std::vector<i64> weights;
    u64 rest = unit / 2;
    i64 next_bin = 0;
    for (std::size_t at = 0; at < sums.size(); ++at) {
      rest += sums[at].period;
      if (rest < unit || (at + 1 < sums.size() && sums[at + 1].bin == sums[at].bin)) continue;
      if (sums[at].bin > next_bin) weights.push_back(next_bin - sums[at].bin);
      weights.push_back(static_cast<i64>(rest / unit));
      rest %= unit;
      next_bin = i64{sums[at].bin} + 1;
    }
    return weights;
  }

  const TimeBins& bins_;
  std::span<const StackSeries::Frame> frames_;
  u64 most_bytes_;
  InternTable<Key> keys_;
  std::vector<u32> numbers_;  // By entry.
  std::vector<Sum> sums_;
};

}  // namespace

StackSeries::StackSeries(const TimeBins& bins, std::span<const std::optional<Key>> keys,
                         std::span<const Frame> frames, u64 most_bytes) {
  constexpr u64 kMostBins = 8000, kLongRun = 10'000'000'000, kHeatMapRow = 20'000'000;
  constexpr u32 kManyFrames = 16384, kFewFrames = 4096;
  const auto [start, end] = bins.span();
  bin_ns = bins.affordable_width(
      std::max((end - start) / kMostBins, end - start >= kLongRun ? kHeatMapRow : 0));
  SeriesMaker maker(bins, keys, frames, most_bytes);
  u32 kept = ~u32{0};
  for (bool widens = true;;) {
    first_bin = start / bin_ns;
    bin_count = (end - 1) / bin_ns + 1 - first_bin;
    if (maker.fill(*this) || (kept == 1 && bin_count <= 2)) return;
    if (kept <= kFewFrames && bin_count > 2 && (std::exchange(widens, !widens) || kept == 1)) {
      bin_ns = TimeBins::wider(bin_ns);
    } else {
      kept = std::clamp(kept / 4, 1U, kManyFrames);
      maker.merge_keys(kept);
    }
  }
}

}  // namespace pipex::pipeline
