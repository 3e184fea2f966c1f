#pragma once

#include "formats/bytes.h"

namespace pipex::pipeline {

// The largest distance for which `holds` is true, assuming it is true for all smaller ones. This
// finds the end of a function in few look-ups, since not every symbol table has sizes.
template <class Holds>
u64 reach_of(Holds holds) {
  constexpr u64 kLongestStep = 256 * kMiB;
  u64 reach = 0;
  u64 step = 1;
  for (; step < kLongestStep && holds(reach + step); step *= 2) reach += step;
  for (; step > 0; step /= 2) reach += holds(reach + step) ? step : 0;
  return reach;
}

}  // namespace pipex::pipeline
