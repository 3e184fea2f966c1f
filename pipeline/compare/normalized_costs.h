#pragma once

#include <algorithm>

#include "pipeline/compare/function_costs.h"

namespace pipex::pipeline {

using BySide = std::array<std::vector<double>, 2>;

inline BySide zeros_for(const MatchedRuns& runs) {
  return {std::vector<double>(runs.size()), std::vector<double>(runs.size())};
}
inline double clamped_part(double part, double whole) {
  return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
}

// Costs, with the new side scaled so that an unchanged function costs the same on both.
class NormalizedCosts {
 public:
  // `ratio` is such a function's new cost divided by its base cost.
  NormalizedCosts(const MatchedRuns& runs, const FunctionCosts& costs, double ratio)
      : weights_(runs.weights), costs_(costs), scales_{1, 1 / ratio} {}

  double of(const MatchedRuns::Stack& stack) const { return stack.points * scales_[stack.side]; }
  double of(u32 function, Scope scope, Side side) const {
    return costs_.points(function, scope, side) * scales_[side];
  }
  // How much more the function costs on this side than on the other.
  double gain_of(u32 function, Side side, Scope scope = kSelf) const {
    return of(function, scope, side) - of(function, scope, other_side(side));
  }
  double samples_in(u32 function, Side side) const {
    return weights_.samples_in(costs_.points(function, kWithCallees, side), side);
  }

 private:
  const RunWeights& weights_;
  const FunctionCosts& costs_;
  std::array<double, 2> scales_;
};

}  // namespace pipex::pipeline
