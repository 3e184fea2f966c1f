#pragma once

#include "formats/bytes.h"

namespace pipex::pipeline {

// The largest distance for which `holds` is true, assuming it is true for all smaller ones. This
// finds the end of a function in few look-ups, since not every symbol table has sizes.
template <class Holds>
u64 largest_distance_where(Holds holds) {
  constexpr u64 kLongestStep = 256 * kMiB;
  u64 distance = 0;
  u64 step = 1;
  for (; step < kLongestStep && holds(distance + step); step *= 2) distance += step;
  for (; step > 0; step /= 2) distance += holds(distance + step) ? step : 0;
  return distance;
}

}  // namespace pipex::pipeline
