#include "pipeline/compare/growth_judge.h"

#include <cmath>

#include "pipeline/symbols/location.h"

namespace pipex::pipeline {
namespace {
// All Python functions run in the same interpreter functions, so growth in one would look like a
// general slowdown. Charge each stack to its innermost Python function instead.
void move_costs_to_python_functions(const MatchedRuns& runs, std::vector<CostPair>& pairs) {
  runs.for_each([&](const MatchedRuns::Stack& stack) {
    const auto innermost = std::find_if(stack.functions.rbegin(), stack.functions.rend(),
                                        [&](u32 function) { return runs.is_python(function); });
    if (innermost == stack.functions.rend()) return;
    pairs[stack.functions.back()][stack.side] -= stack.points;
    pairs[*innermost][stack.side] += stack.points;
  });
}

Slowdown slowdown_of(const MatchedRuns& runs, const FunctionCosts& costs, const Inlining& inlining,
                     Side slower) {
  if (runs.weights.basis() != RunWeights::Basis::cost) return {{}, runs.weights, slower, 0};
  std::vector<CostPair> pairs(runs.size());
  for (u32 function = 1; function < runs.size(); ++function) {
    pairs[function] = {costs.points(function, kSelf, kBase) + inlining.moved[kSelf][function],
                       costs.points(function, kSelf, kNew)};
  }
  if (runs.has_python()) move_costs_to_python_functions(runs, pairs);
  for (u32 function = 1; function < runs.size(); ++function) {
    // Replacements that are summed share one growth, so together they get one vote.
    if (!inlining.is_replaced[function] || inlining.partners[function] != 0) continue;
    for (const Side side : kSides) pairs[0][side] += std::exchange(pairs[function][side], 0);
  }
  return {pairs, runs.weights, slower, costs.run_variance};
}
}  // namespace

GrowthJudge::GrowthJudge(const MatchedRuns& runs, const FunctionCosts& costs,
                         const Inlining& inlining, Side grown_side, double clear_gap)
    : runs_(runs),
      costs_(costs),
      inlining_(inlining),
      grown_(grown_side),
      other_(other_side(grown_side)),
      clear_gap_(clear_gap),
      slowdown_(slowdown_of(runs, costs, inlining, grown_side)),
      is_rest_faster_(is_rest_faster()) {}

// Whether most functions gained more speed than the machine's noise explains. They have then been
// optimized, and are no measure for the others.
bool GrowthJudge::is_rest_faster() const {
  constexpr double kMostNoise = 0.25;
  double variance =
      slowdown_.sampling_variance / static_cast<double>(runs_.weights.means(grown_).runs);
  for (const Side side : kSides) {
    const Observed totals = totals_of(runs_, side);
    variance += std::max(totals.variance, totals.sampling_variance) / totals.runs /
                std::pow(totals.mean, 2);
  }
  return -std::log(slowdown_.factor) > std::min(kLeastScore * std::sqrt(variance), kMostNoise);
}

// A caller is missing from a cut stack, so it seems to grow if fewer stacks are cut. If more are,
// their common root seems to grow, but it has new work only as far as the total has grown.
double GrowthJudge::renamed_points(u32 function, Scope scope) const {
  if (scope == kWithCallees && runs_.name(function) == kTruncatedName.text) {
    const RunWeights& weights = runs_.weights;
    const double own = costs_.points(function, scope, grown_) / machine_factor() -
                       costs_.points(function, scope, other_);
    const double total =
        weights.points_of_side(grown_) / machine_factor() - weights.points_of_side(other_);
    return std::max(own - std::max(total, 0.0), 0.0);
  }
  const double inlined = inlining_.moved[scope][function];
  const double fewer_cut =
      runs_.weights.means(other_).cut_percent - runs_.weights.means(grown_).cut_percent;
  return (grown_ == kNew ? inlined : -inlined) +
         (scope == kWithCallees ? std::max(fewer_cut, 0.0) : 0);
}

GrowthJudge::Tests GrowthJudge::tests_of(u32 function, Scope scope) const {
  constexpr double kLeastChance = 1e-12;
  const RunWeights& weights = runs_.weights;
  const double renamed = renamed_points(function, scope);
  const double before_inverse = weights.means(other_).inverse_samples;
  const double after_inverse = weights.means(grown_).inverse_samples;
  Observed before = costs_.share(function, scope, other_);
  Observed after = costs_.share(function, scope, grown_);

  // Divide the false-positive rate among functions in proportion to their shares, so that a long
  // tail of small functions barely weakens the test for the large ones.
  const double chance =
      std::max(kChance * (before.mean + after.mean) / costs_.sums_of_shares[scope], kLeastChance);
  // The two-proportion test, with the proportions pooled. What is left of renamed work has the
  // noise of the larger function that it was a part of.
  const double before_weight = before.runs / before_inverse;
  const double after_weight = after.runs / after_inverse;
  const double pooled =
      (before.mean * before_weight + after.mean * after_weight) / (before_weight + after_weight);
  const double renamed_part =
      renamed == 0 ? 0 : std::abs(renamed) / std::max({std::abs(renamed), before.mean, after.mean});
  const double variance = std::max(pooled * (100 - pooled), std::pow(50 * renamed_part, 2));
  before.sampling_variance = variance * before_inverse;
  after.sampling_variance = variance * after_inverse;
  before.shift(weights.percent_of(renamed, other_));
  const RiseTest share(
      before, after,
      {chance, kLeastScore, weights.basis() == RunWeights::Basis::share ? clear_gap_ : 0});
  if (weights.basis() == RunWeights::Basis::share) return {share, share};

  // The share has been tested strictly, so the second test needs only to tell which side changed.
  const RiseTest::Strictness second{.chance = kChance / 2, .clear_gap = clear_gap_};
  if (is_rest_faster_) {
    const auto cost_on = [&](Side side) {
      Observed cost = costs_.cost(function, scope, side);
      cost.sampling_variance =
          cost.mean * weights.points_of_side(side) * weights.means(side).inverse_samples;
      return cost;
    };
    return {share, {cost_on(other_).shift(renamed), cost_on(grown_), second}};
  }
  // Shares do not vary with the machine's speed from run to run, and so have less noise than costs.
  before.scale(weights.points_of_side(other_) / 100);
  after.scale(weights.points_of_side(grown_) / 100 / slowdown_.factor);
  after.sampling_variance += before.mean * before.mean * slowdown_.sampling_variance;
  // A gap between the shares implies a gap between the costs only if even the cheapest run grew.
  const bool has_each_grown =
      costs_.cost(function, scope, grown_).least / machine_factor() > before.mean;
  const RiseTest cost(before, after, {chance, kLeastScore, has_each_grown ? clear_gap_ : INFINITY});
  // Where most of the program has grown, the share of each part of it hardly rises.
  return {share, cost, slowdown_.is_majority_slower};
}

GrowthJudge::Growth GrowthJudge::growth_of(u32 function, Scope scope) const {
  const auto [share, cost, cost_decides] = tests_of(function, scope);
  const double points = costs_.points(function, scope, grown_) / machine_factor() -
                        costs_.points(function, scope, other_) - renamed_points(function, scope);
  return {.points = points,
          .noise = cost.noise(),
          .share_noise = share.noise(),
          .has_share_risen = share.rise() > 1e-9,
          .is_beyond_noise = points > cost.noise() && (cost_decides || share.is_beyond_noise()) &&
                             cost.is_beyond_noise()};
}

int GrowthJudge::runs_needed(u32 function, Scope scope) const {
  const auto [share, cost, cost_decides] = tests_of(function, scope);
  return std::max(cost_decides || share.is_beyond_noise() ? 0 : share.runs_needed(),
                  cost.is_beyond_noise() ? 0 : cost.runs_needed());
}

}  // namespace pipex::pipeline
