#pragma once

#include <array>

#include "formats/bytes.h"

namespace pipex::pipeline {

// How a name occurs in the runs of a comparison.
struct NameUse {
  // On each side: the share of the stacks that hold it, and of those that end in it.
  std::array<double, 2> percent{}, self_percent{};
  u64 runs = 0;  // A bit for each of the first few of each side.

  bool is_on(std::size_t side) const { return percent[side] > 0; }
  double weight() const { return percent[0] + percent[1]; }

  NameUse& operator+=(const NameUse& other) {
    for (std::size_t side = 0; side < 2; ++side) {
      percent[side] += other.percent[side];
      self_percent[side] += other.self_percent[side];
    }
    runs |= other.runs;
    return *this;
  }
};

}  // namespace pipex::pipeline
