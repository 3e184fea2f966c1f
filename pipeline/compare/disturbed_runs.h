#pragma once

#include "pipeline/compare/function_costs.h"

namespace pipex::pipeline {

// A run that stands far apart from the others of its side.
struct DisturbedRun {
  std::size_t run = 0;
  u32 function = 0;  // The function whose share is the outlier. Zero if the total is.
  // In percent of the others' total; or in points of share.
  double deviation = 0;
};

// At most one a side: the one that is furthest off. Totals count only if they are compared.
std::vector<DisturbedRun> find_disturbed_runs(const MatchedRuns& runs, const FunctionCosts& costs,
                                              bool compares_totals);

}  // namespace pipex::pipeline
