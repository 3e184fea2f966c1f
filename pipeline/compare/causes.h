#pragma once

#include "pipeline/compare/growth_judge.h"

namespace pipex::pipeline {

// Where a program grew: a function, and the path to it that grew the most.
struct GrowthSite {
  std::vector<u32> path;  // The root first, and the function last.
  Scope scope;
};

// The deepest function that accounts for most of the growth; then, in the stacks that lack it, the
// next, and so on, up to five. Each has grown beyond noise, and by more than `least_points`. One
// that is small beside the first is left out, unless it has grown by more than `notable_points`.
std::vector<GrowthSite> find_causes(const MatchedRuns& runs, const FunctionCosts& costs,
                                    const GrowthJudge& judge, double least_points,
                                    double notable_points);

// The growth of each function in the stacks that none of the causes explains.
FunctionTotals<double> growth_outside(std::span<const GrowthSite> causes, const MatchedRuns& runs,
                                      const GrowthJudge& judge);

}  // namespace pipex::pipeline
