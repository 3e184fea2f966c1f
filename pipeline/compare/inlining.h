#pragma once

#include "pipeline/compare/function_costs.h"

namespace pipex::pipeline {

// Finds how much of each change is the same work attributed to another function. If only one side
// inlines a function, a call appears on one side only, and the caller loses what the callee gains.
// If a function was renamed, its caller loses one callee and gains another.
struct Inlining {
  struct Options {
    bool trusts_missing_calls = true;  // If not, only frames that are marked as inlined count.
    // If false, a new caller counts only if it sits between two functions of which one called the
    // other directly before.
    bool counts_any_new_caller = true;
  };

  Inlining(const MatchedRuns& runs, const FunctionCosts& costs, const Options& options);

  // By scope and function: the points to add to the base's cost, so that it is of the same work as
  // the new side's.
  std::array<std::vector<double>, 2> moved;
  // By function: whether it took the place of one that the other side has, as after a renaming.
  std::vector<bool> is_replaced;
  std::vector<u32> partners;  // As in pair_replacements.
  // Zero if the caller-callee pairs fit in memory. Otherwise `moved` is all zero, and this is the
  // memory that they need.
  u64 needed_bytes = 0;
};

}  // namespace pipex::pipeline
