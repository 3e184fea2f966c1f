#pragma once

#include <span>

#include "pipeline/compare/run_weights.h"

namespace pipex::pipeline {

// A function's mean self cost on each side, in points.
using CostPair = std::array<double, 2>;

// By what factor the code that has not changed took longer on one side than on the other. Most
// functions have not changed, so the median one shows it.
struct Slowdown {
  // `slower` is the side that is suspected of having grown. If the functions fall into two groups
  // of equal weight, it is the lower that counts as unchanged. `run_variance` is what noise between
  // runs, beyond that of sampling, adds to the logarithm of a function's ratio.
  Slowdown(std::span<const CostPair> costs, const RunWeights& weights, Side slower,
           double run_variance);

  // One function is nearly all of the cost, so nothing shows the machine's speed.
  bool has_no_reference = false;
  // Most of the program is slower, and a part that has clearly kept its cost shows that.
  bool is_majority_slower = false;
  double factor = 1;
  double sampling_variance = 0;  // Of its logarithm, if there were one run a side.
};

// The median ratio of new cost to base cost. Of two groups of equal weight, it takes the one nearer
// to the ratio of the totals, which work that only moves does not change.
double median_ratio(std::span<const CostPair> costs, const RunWeights& weights);

}  // namespace pipex::pipeline
