#pragma once

#include <algorithm>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// The weight of each entry of a profile in each of equal intervals of time, the bins. Times count
// from the first sample. When it outgrows its memory, the bins get wider, and no weight is lost.
class TimeBins {
 public:
  explicit TimeBins(u64 most_bytes = 0) : most_parts_(most_bytes / sizeof(Part)) {}

  void add(u64 time, u32 entry, u64 period) {
    add_to_bin(time, entry, period);
    if (size() > most_parts_) [[unlikely]]
      keep_to_limit();
  }
  // For a time that a thread ran or waited, whose weight is its length.
  void add_lasting(u64 start, u64 length, u32 entry);
  void renumber(const std::vector<u32>& new_ids);

  std::size_t size() const { return sums_.size() + long_ones_.size(); }
  bool empty() const { return size() == 0; }
  u64 memory_use() const { return size() * sizeof(Part) + latest_.size() * sizeof(u32); }
  u64 width() const { return width_; }
  // The next width, which is a multiple of this one, and divides a second or is a multiple of it.
  static u64 wider(u64 width);
  // The start of the first bin with any weight, and the end of the last.
  std::pair<u64, u64> span() const;

  // Calls visit(bin, entry, period) for bins of `width`, which must be ours or a wider one. They
  // come roughly in order, and a pair may come more than once.
  template <class Visit>
  void for_each(u64 width, Visit visit) const {
    u64 bin = 0;
    for (const Part& sum : sums_) {
      if (sum.start - bin * width >= width) bin = sum.start / width;
      visit(bin, sum.entry, sum.period);
    }
    for (const Part& lasting : long_ones_) for_each_piece(lasting, width, visit);
  }
  // The smallest bin width of at least `least` at which `for_each` splits the long intervals into
  // no more pieces than the size limit, `most_parts_`.
  u64 affordable_width(u64 least) const;

 private:
  struct Part {
    u64 start, period;
    u32 entry;
  };

  template <class Visit>
  static void for_each_piece(const Part& lasting, u64 width, Visit visit) {
    for (u64 at = lasting.start, left = lasting.period; left > 0;) {
      const u64 piece = std::min(left, width - at % width);
      visit(at / width, lasting.entry, piece);
      at += piece;
      left -= piece;
    }
  }
  void add_to_bin(u64 time, u32 entry, u64 period) {
    if (time - bin_start_ >= width_) bin_start_ = time - time % width_;
    if (entry >= latest_.size()) latest_.resize(entry + 1);
    u32& latest = latest_[entry];
    if (latest != 0 && sums_[latest - 1].start == bin_start_) {
      sums_[latest - 1].period += period;
      return;
    }
    // Only the pages that are used become resident, and growing would need a copy.
    if (sums_.capacity() == 0) sums_.reserve(most_parts_ + 2);
    sums_.push_back({bin_start_, period, entry});
    latest = static_cast<u32>(sums_.size());
  }
  void add_in_pieces(const Part& lasting);
  void keep_to_limit();
  void regroup();

  std::size_t most_parts_;
  u64 width_ = 5'000'000, bin_start_ = 0;
  std::vector<Part> sums_;
  std::vector<Part> long_ones_;  // Those that last longer than a bin stay whole.
  std::vector<u32> latest_;      // By entry: the place of its last sum, plus one.
};

}  // namespace pipex::pipeline
