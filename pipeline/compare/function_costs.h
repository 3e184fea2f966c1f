#pragma once

#include "pipeline/compare/matched_runs.h"
#include "pipeline/compare/statistics.h"

namespace pipex::pipeline {

// Gives each run that counts, with the share of each function in it, in percent.
void for_each_run(
    const MatchedRuns& runs,
    const std::function<void(std::size_t run, const FunctionTotals<double>& percents)>& visit);

// Each function's share and cost, over the runs of each side.
class FunctionCosts {
 public:
  explicit FunctionCosts(const MatchedRuns& runs);

  // These come without their sampling variance.
  Observed share(u32 function, Scope scope, Side side) const {
    return {series_[scope][function].share[side], run_counts_[side]};
  }
  Observed cost(u32 function, Scope scope, Side side) const {
    return {series_[scope][function].cost[side], run_counts_[side]};
  }
  // The mean cost.
  double points(u32 function, Scope scope, Side side) const {
    return run_counts_[side] > 0 ? series_[scope][function].cost[side].sum / run_counts_[side] : 0;
  }

  double run_variance = 0;                 // As in Slowdown.
  std::array<double, 2> sums_of_shares{};  // By scope, of both sides.

 private:
  struct Series {
    std::array<RunSeries, 2> share, cost;  // By side.
  };

  std::array<double, 2> run_counts_;
  std::array<std::vector<Series>, 2> series_;
};

// The totals of a side's runs, in percent of the base's mean, whatever the basis of the weights.
Observed totals_of(const MatchedRuns& runs, Side side);

}  // namespace pipex::pipeline
