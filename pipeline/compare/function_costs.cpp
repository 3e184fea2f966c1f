#include "pipeline/compare/function_costs.h"

namespace pipex::pipeline {
namespace {
// A few runs say little of one function's noise, so it is the mean of all, weighted by share.
double run_variance_of(const MatchedRuns& runs, const FunctionCosts& costs, Side side) {
  double sum = 0;
  for (u32 function = 1; function < runs.size(); ++function) {
    const Observed share = costs.share(function, kSelf, side);
    if (share.mean <= 0 || share.runs < 2) continue;
    const double of_sampling =
        share.mean * (100 - share.mean) * runs.weights.means(side).inverse_samples;
    sum += (share.variance - of_sampling) / share.mean / share.runs;
  }
  return std::max(sum / 100, 0.0);
}
}  // namespace

void for_each_run(
    const MatchedRuns& runs,
    const std::function<void(std::size_t run, const FunctionTotals<double>& percents)>& visit) {
  FunctionTotals<double> percents;
  std::optional<std::size_t> open_run;
  const auto end_run = [&] {
    if (!open_run) return;
    visit(*open_run, percents);
    percents.clear();
  };
  runs.for_each([&](const MatchedRuns::Stack& stack) {
    if (open_run != stack.run) end_run();
    open_run = stack.run;
    percents.add_stack(stack.functions, 100 * stack.period / runs.log.runs()[stack.run].total);
  });
  end_run();
}

FunctionCosts::FunctionCosts(const MatchedRuns& runs)
    : run_counts_{static_cast<double>(runs.weights.means(kBase).runs),
                  static_cast<double>(runs.weights.means(kNew).runs)},
      series_{std::vector<Series>(runs.size()), std::vector<Series>(runs.size())} {
  for_each_run(runs, [&](std::size_t run, const auto& percents) {
    const Side side = runs.log.runs()[run].side;
    const double points_per_percent = runs.weights.points_of_run(run) / 100;
    for (const Scope scope : kScopes) {
      for (u32 function = 1; function < runs.size(); ++function) {
        Series& series = series_[scope][function];
        series.share[side].add(percents[function].in(scope));
        series.cost[side].add(percents[function].in(scope)*points_per_percent);
      }
    }
  });
  run_variance = run_variance_of(runs, *this, kBase) + run_variance_of(runs, *this, kNew);
  for (const Scope scope : kScopes) {
    for (u32 function = 1; function < runs.size(); ++function)
      sums_of_shares[scope] +=
          share(function, scope, kBase).mean + share(function, scope, kNew).mean;
  }
}

Observed totals_of(const MatchedRuns& runs, Side side) {
  const RunWeights::SideMeans& means = runs.weights.means(side);
  RunSeries series;
  for (std::size_t index = 0; index < runs.log.runs().size(); ++index) {
    const RunStacks::Run& run = runs.log.runs()[index];
    if (run.side == side && runs.weights.counts(index))
      series.add(100 * run.corrected_total() / runs.weights.means(kBase).total);
  }
  Observed totals(series, static_cast<double>(means.runs));
  totals.sampling_variance = totals.mean * totals.mean * means.inverse_samples;
  return totals;
}

}  // namespace pipex::pipeline
