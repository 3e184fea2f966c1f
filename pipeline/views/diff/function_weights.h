#pragma once

#include "pipeline/views/diff/matched_runs.h"

namespace pipex::pipeline {

// One function's own or total share on the two sides, as means over their runs.
struct ShareOfRuns {
  std::array<double, 2> percent{}, percent_squared{}, period{}, samples{};

  double change() const { return percent[CallTree::kAfter] - percent[CallTree::kBefore]; }
};

struct FunctionWeights {
  explicit FunctionWeights(const MatchedRuns& runs);

  // By function.
  std::vector<ShareOfRuns> own, total;
  // What a share of the base is multiplied by if its function takes just as long as before,
  double dilution_by_time = 1;
  // and if it only keeps pace with the machine, which may have been slower or faster for all.
  double dilution = 1;
};

}  // namespace pipex::pipeline
