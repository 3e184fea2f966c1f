#pragma once

#include "pipeline/views/diff/function_weights.h"

namespace pipex::pipeline {

// Where a program grew: a function, and the path to it that grew the most.
struct Growth {
  std::vector<u32> path;  // The root first, and the function last.
};

// What is known of each function's growth before the stacks are looked at.
struct GrowthEvidence {
  double dilution = 1;            // See FunctionWeights.
  std::span<const double> moved;  // Of its total share, in points.
  std::vector<bool> may_be_cause;
  double most_growth = 100;  // What is more than noise, in points.
  bool is_of_whole_program = false;
  // Its share is no larger than before: it only holds what grew. Empty if that is not asked.
  std::vector<bool> only_keeps_pace = {};  // The total grew, and no share stands out.
};

// The deepest function whose total accounts for most of the growth; then, in the stacks that lack
// it, the next, and so on.
std::vector<Growth> find_causes(const MatchedRuns& runs, const FunctionWeights& weights,
                                const GrowthEvidence& evidence);

// A function with this share is the whole program, and naming it says little.
constexpr double kWholeProgramPercent = 90;

}  // namespace pipex::pipeline
