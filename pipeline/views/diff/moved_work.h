#pragma once

#include "pipeline/views/diff/function_weights.h"

namespace pipex::pipeline {

// How much of each change is work that only goes by another name, as when a function is inlined on
// one side alone. It shows as a call that only one side has, with a caller that lost what its
// callee gained.
struct MovedWork {
  struct Options {
    bool trusts_missing_calls = true;  // If not, only frames that are marked as inlined count.
    bool counts_any_new_caller =
        true;  // If not, only one that stands between two that called directly.
  };

  MovedWork(const MatchedRuns& runs, const FunctionWeights& weights, const Options& options);

  // By function, in points. Each is between zero and the change of that share.
  std::vector<double> own, total;
  // Zero if the calls have fitted. Else nothing is found to have moved, and this would do.
  u64 needed_bytes = 0;
};

}  // namespace pipex::pipeline
