#pragma once

#include "pipeline/compare/level_costs.h"

// If one function has gone and another has come under the same caller, as after a renaming, only
// the difference between their costs is a change.
namespace pipex::pipeline {

// By function: the one with the most similar name that took its place or whose place it took, or
// zero. Without these pairs, one that has grown would share its growth with all renamed beside it.
std::vector<u32> pair_replacements(const MatchedRuns& runs, const FunctionCosts& costs);

// By function: the self time that replacing moves, besides what inlining has `moved`. What the
// `partners` leave is summed for each caller.
std::vector<double> replaced_self_time(const MatchedRuns& runs, const LevelCosts& costs,
                                       std::span<const u32> partners,
                                       std::span<const double> moved);

}  // namespace pipex::pipeline
