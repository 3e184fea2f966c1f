#pragma once

#include <cmath>
#include "pipeline/views/diff/matched_runs.h"

namespace pipex::pipeline {

// The runs as one call tree, whose periods are mean shares, so that the two sides weigh the same.
struct ComparedTree {
  struct Options {
    u64 most_bytes = 0;
    double periods_per_percent = 1e12;
    bool keeps_vanished = false;  // Paths that only the base has.
    std::function<bool(const MatchedRuns::Stack&)> is_wanted = {};
  };

  ComparedTree(const MatchedRuns& runs, const Options& options);
  static Weight weight_of(const MatchedRuns::Stack& stack, const Options& options) {
    return {stack.samples,
            static_cast<u64>(std::round(stack.percent * options.periods_per_percent))};
  }

  CallTree tree;
  bool is_whole = true;
};

}  // namespace pipex::pipeline
