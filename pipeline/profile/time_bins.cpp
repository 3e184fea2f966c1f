#include "pipeline/profile/time_bins.h"

#include <algorithm>

#include "pipeline/profile/profile.h"

namespace pipex::pipeline {
namespace {
// Only a damaged time is beyond this.
constexpr u64 kWidestBin = u64{1} << 62;
}  // namespace

u64 TimeBins::wider(u64 width) {
  return width == 20'000'000 || width == 200'000'000 ? 5 * width : 2 * width;
}

void TimeBins::add_lasting(u64 start, u64 length, u32 entry) {
  const Part lasting{start, std::min(length, ~start), entry};
  length > width_ ? long_ones_.push_back(lasting) : add_in_pieces(lasting);
  if (size() > most_parts_) keep_to_limit();
}

void TimeBins::add_in_pieces(const Part& lasting) {
  for_each_piece(lasting, width_, [this](u64 bin, u32 entry, u64 period) {
    add_to_bin(bin * width_, entry, period);
  });
}

void TimeBins::keep_to_limit() {
  // No width gives fewer sums than there are entries.
  most_parts_ = std::max(most_parts_, 2 * latest_.size());
  while (size() > most_parts_ / 4 * 3 && width_ < kWidestBin) {
    width_ = wider(width_);
    regroup();
  }
}

void TimeBins::regroup() {
  std::ranges::fill(latest_, 0);
  bin_start_ = 0;
  std::size_t kept = 0;
  for (Part sum : sums_) {
    if (sum.start - bin_start_ >= width_) bin_start_ = sum.start - sum.start % width_;
    sum.start = bin_start_;
    u32& latest = latest_[sum.entry];
    if (latest != 0 && sums_[latest - 1].start == sum.start) {
      sums_[latest - 1].period += sum.period;
    } else {
      sums_[kept++] = sum;
      latest = static_cast<u32>(kept);
    }
  }
  sums_.resize(kept);
  std::erase_if(long_ones_, [this](const Part& lasting) {
    if (lasting.period <= width_) add_in_pieces(lasting);
    return lasting.period <= width_;
  });
}

void TimeBins::renumber(const std::vector<u32>& new_ids) {
  u32 entries = 0;
  for (std::vector<Part>* parts : {&sums_, &long_ones_}) {
    for (Part& part : *parts) part.entry = new_ids[part.entry];
    std::erase_if(*parts, [](const Part& part) { return part.entry == kLeftOutEntry; });
    for (const Part& part : *parts) entries = std::max(entries, part.entry + 1);
  }
  latest_.resize(entries);
  regroup();
}

std::pair<u64, u64> TimeBins::span() const {
  TimeSpan times;
  for (const Part& sum : sums_) times.cover({sum.start, sum.start});
  for (const Part& lasting : long_ones_)
    times.cover({lasting.start, lasting.start + lasting.period - 1});
  const u64 last_start = times.last - times.last % width_;
  return {std::min(times.first - times.first % width_, last_start),
          saturating_add(last_start, width_)};
}

u64 TimeBins::affordable_width(u64 least) const {
  double lasting_time = 0;
  for (const Part& lasting : long_ones_) lasting_time += static_cast<double>(lasting.period);
  u64 width = width_;
  while (width < kWidestBin && (width < least || lasting_time / static_cast<double>(width) >
                                                     static_cast<double>(most_parts_)))
    width = wider(width);
  return width;
}

}  // namespace pipex::pipeline
