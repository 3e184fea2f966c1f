#pragma once

#include "pipeline/compare/inlining.h"
#include "pipeline/compare/machine_speed.h"

namespace pipex::pipeline {

// Decides whether a function costs more on one side than on the other; docs/ci.md gives the rule.
// With the base as that side, it finds what got faster. Both sides must have runs.
class GrowthJudge {
 public:
  // The chance that an unchanged program is taken to have grown in some function: once by self
  // time, and again with callees.
  static constexpr double kChance = 0.01;
  static constexpr double kLeastScore = 3;  // In standard errors of sampling.

  struct Growth {
    double points = 0;  // Without what inlining, cut stacks and a slower machine explain.
    double noise = 0;   // The most points that noise explains.
    double share_noise = 0;
    bool has_share_risen = false, is_beyond_noise = false;
  };

  // `clear_gap` is as in RiseTest.
  GrowthJudge(const MatchedRuns& runs, const FunctionCosts& costs, const Inlining& inlining,
              Side grown_side, double clear_gap);

  Growth growth_of(u32 function, Scope scope) const;
  // For a growth that is within noise.
  int runs_needed(u32 function, Scope scope) const;

  Side grown_side() const { return grown_; }
  // The factor that all costs on the grown side are divided by. It is at least 1.
  double machine_factor() const { return std::max(slowdown_.factor, 1.0); }
  bool knows_machine_speed() const { return !slowdown_.has_no_reference; }
  // What a stack adds to the growth of its functions.
  double growth_in(const MatchedRuns::Stack& stack) const {
    return stack.side == grown_ ? stack.points / machine_factor() : -stack.points;
  }
  // The part of a function's growth, in points, that is existing work attributed differently:
  // because of inlining, a rename or truncated stacks.
  double renamed_points(u32 function, Scope scope) const;

 private:
  struct Tests {
    RiseTest share, cost;
    bool cost_decides = false;  // If not, both must pass.
  };
  Tests tests_of(u32 function, Scope scope) const;
  bool is_rest_faster() const;

  const MatchedRuns& runs_;
  const FunctionCosts& costs_;
  const Inlining& inlining_;
  Side grown_, other_;
  double clear_gap_;
  Slowdown slowdown_;
  bool is_rest_faster_;
};

}  // namespace pipex::pipeline
