#pragma once

#include <optional>
#include <span>

#include "pipeline/profile/time_bins.h"

namespace pipex::pipeline {

// The weight of each stack of a flame graph over time, in as much detail as fits some bytes of
// text. To fit, light frames are merged into their callers, and the bins get wider.
struct StackSeries {
  // Names and wakers are numbered from the heaviest on, after these two.
  static constexpr u32 kNone = 0, kSmall = 1;

  // Frames are also numbered from the heaviest on, and zero is the root.
  struct Frame {
    u32 caller, name;
  };
  struct Key {
    u32 frame;
    u32 leaf;  // A name, if the stack goes on below the frame.
    u32 thread, state, waker;
  };
  struct Series {
    Key key;
    // The weights of consecutive bins, in units. A negative number skips so many bins.
    std::vector<i64> weights;
  };

  // `keys` are by entry, with none for an entry that is left out.
  StackSeries(const TimeBins& bins, std::span<const std::optional<Key>> keys,
              std::span<const Frame> frames, u64 most_bytes);

  u64 bin_ns = 0, first_bin = 0, bin_count = 0;
  u64 unit = 1;  // It divides all periods if that takes little room. Else the weights are rounded.
  std::vector<Series> series;
};

}  // namespace pipex::pipeline
