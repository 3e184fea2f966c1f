#pragma once

#include "pipeline/compare/function_costs.h"

namespace pipex::pipeline {

// How much of each change is work that only goes by another name, as when a function is inlined on
// one side alone. It shows as a call that only one side has, with a caller that lost what its
// callee gained. Or a function was renamed: its caller has lost one callee and gained another.
struct Inlining {
  struct Options {
    bool trusts_missing_calls = true;  // If not, only frames that are marked as inlined count.
    // If not, only a new caller that stands between two that used to call directly.
    bool counts_any_new_caller = true;
  };

  Inlining(const MatchedRuns& runs, const FunctionCosts& costs, const Options& options);

  // By scope and function: the points to add to the base's cost, so that it is of the same work as
  // the new side's.
  std::array<std::vector<double>, 2> moved;
  // By function: whether it took the place of one that the other side has, as after a renaming.
  std::vector<bool> is_replaced;
  std::vector<u32> partners;  // As in pair_replacements.
  // Zero if the calls have fitted. Else nothing is found to have moved, and this would do.
  u64 needed_bytes = 0;
};

}  // namespace pipex::pipeline
