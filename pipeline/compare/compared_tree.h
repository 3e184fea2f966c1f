#pragma once

#include <cmath>

#include "pipeline/compare/matched_runs.h"

namespace pipex::pipeline {

// The runs as one call tree. Its periods are mean costs, in a fraction of a point, and its samples
// are sums over the runs.
struct ComparedTree {
  struct Options {
    u64 most_bytes = 0;
    double periods_per_point = 1e9;
    bool keeps_vanished = false;  // Paths that only the base has.
    std::function<bool(const MatchedRuns::Stack&)> is_wanted = {};
  };

  ComparedTree(const MatchedRuns& runs, const Options& options);
  static Weight weight_of(const MatchedRuns::Stack& stack, const Options& options) {
    return {stack.samples, static_cast<u64>(std::round(stack.points * options.periods_per_point))};
  }

  CallTree tree;
  bool is_whole = true;
};

}  // namespace pipex::pipeline
