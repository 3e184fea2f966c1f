#pragma once

#include "pipeline/compare/normalized_costs.h"

// If one function has gone and another has come under the same caller, as after a renaming, only
// the difference between their costs is a change.
namespace pipex::pipeline {

// For each function, the most similarly named function that replaced it or that it replaced, or
// zero. Without this pairing, the growth of one renamed function would be spread over all renamed
// functions under the same caller.
std::vector<u32> pair_replacements(const MatchedRuns& runs, const FunctionCosts& costs);

// For each function, the self time that replacements move, in addition to what inlining `moved`.
// Time that `partners` does not account for is pooled per caller and matched there.
std::vector<double> replaced_self_time(const MatchedRuns& runs, const NormalizedCosts& costs,
                                       std::span<const u32> partners,
                                       std::span<const double> moved);

}  // namespace pipex::pipeline
