#include "pipeline/compare/machine_speed.h"

#include <algorithm>
#include <cmath>

namespace pipex::pipeline {
namespace {
// One function, or all that are too small to tell anything alone.
struct Ratio {
  double before = 0, after = 0;
  double logarithm = 0, error = 0;  // Of after / before.
  double vote = 0;
};

// Sorted. Large functions get equal votes, so that the one that has changed cannot outvote the
// rest.
std::vector<Ratio> ratios_of(std::span<const CostPair> costs, const RunWeights& weights,
                             Side slower) {
  constexpr double kLeastSamples = 25, kFullVotePercent = 5;
  const Side faster = other_side(slower);
  const auto samples_in = [&weights](const CostPair& cost) {
    return weights.samples_in(cost[kBase], kBase) + weights.samples_in(cost[kNew], kNew);
  };
  const CostPair totals{weights.points_of_side(kBase), weights.points_of_side(kNew)};
  // With the shares pooled: a function that hardly ran on one side has changed, and is not noisy.
  const auto error_of = [&](const CostPair& cost) {
    double variance = 0;
    for (const Side side : kSides)
      variance += samples_in(totals) / samples_in(cost) / weights.samples_in(totals[side], side);
    return std::sqrt(variance);
  };
  std::vector<Ratio> ratios;
  const auto add = [&](const CostPair& cost) {
    if (cost[faster] <= 0 || cost[slower] <= 0) return;
    ratios.push_back(
        {.before = cost[faster],
         .after = cost[slower],
         .logarithm = std::log(cost[slower] / cost[faster]),
         .error = error_of(cost),
         .vote = std::min(kFullVotePercent, std::max(weights.percent_of(cost[faster], faster),
                                                     weights.percent_of(cost[slower], slower)))});
  };
  CostPair small{};
  for (const CostPair& cost : costs) {
    if (samples_in(cost) >= 2 * kLeastSamples) {
      add(cost);
    } else {
      for (const Side side : kSides) small[side] += cost[side];
    }
  }
  add(small);
  if (ratios.size() > 1) {
    double votes = 0;
    for (const Ratio& ratio : ratios) votes += ratio.vote;
    double& largest = std::ranges::max_element(ratios, {}, &Ratio::vote)->vote;
    largest = std::min(largest, votes - largest);
  }
  std::ranges::sort(ratios, {}, &Ratio::logarithm);
  return ratios;
}

const Ratio& lower_median_of(std::span<const Ratio> ratios) {
  double rest = 0;
  for (const Ratio& ratio : ratios) rest += ratio.vote;
  const double half = rest / 2 + 1e-9;
  return *std::ranges::find_if(ratios,
                               [&](const Ratio& ratio) { return (rest -= ratio.vote) <= half; });
}

struct Unchanged {
  Ratio ratio;
  double score = 0;  // Standard errors between it and the median. Zero for the median itself.
};

// A slower machine slows everything. So if a good part of the program has kept its cost, it is the
// majority that has changed, as when a main phase runs twice.
Unchanged unchanged_of(std::span<const Ratio> ratios, double total_before) {
  constexpr double kLeastSlowdown = 1.15, kLeastPart = 0.1, kLeastOwnScore = 2, kLeastScore = 3;
  const Ratio& median = lower_median_of(ratios);
  if (median.logarithm < std::log(kLeastSlowdown)) return {median};
  std::vector<Ratio> kept;
  double points = 0, weighted_gaps = 0, weights = 0;
  for (const Ratio& ratio : ratios) {
    const double gap = median.logarithm - ratio.logarithm;
    if (std::abs(ratio.logarithm) >= median.logarithm / 3 || gap <= kLeastOwnScore * ratio.error)
      continue;
    kept.push_back(ratio);
    points += ratio.before;
    weighted_gaps += gap / (ratio.error * ratio.error);
    weights += 1 / (ratio.error * ratio.error);
  }
  if (points < kLeastPart * total_before) return {median};
  // Selection bias: picking the lowest ratios of many functions raises the score by this much.
  const double bias = kLeastOwnScore * (std::sqrt(static_cast<double>(kept.size())) - 1);
  const double score = weighted_gaps / std::sqrt(weights);
  return score > kLeastScore ? Unchanged{lower_median_of(kept), score - bias} : Unchanged{median};
}
}  // namespace

Slowdown::Slowdown(std::span<const CostPair> costs, const RunWeights& weights, Side slower,
                   double run_variance) {
  constexpr double kMostOfSum = 2.0 / 3, kNearlyAllPercent = 98, kCertainScore = 4;
  std::vector<Ratio> ratios = ratios_of(costs, weights, slower);
  if (ratios.empty()) return;
  const Side faster = other_side(slower);
  has_no_reference = std::ranges::any_of(costs, [&weights](const CostPair& cost) {
    return std::ranges::all_of(kSides, [&](Side side) {
      return weights.percent_of(cost[side], side) >= kNearlyAllPercent;
    });
  });
  if (has_no_reference) return;
  const double total = weights.points_of_side(faster);
  std::vector<Ratio> noisier = ratios;
  for (Ratio& ratio : noisier) ratio.error = std::sqrt(ratio.error * ratio.error + run_variance);
  is_majority_slower = unchanged_of(noisier, total).score > kCertainScore;
  Ratio unchanged = unchanged_of(ratios, total).ratio;
  // Samples in the timer interrupt grow with whichever function is running, so they must not form a
  // majority with the dominant function. Try again without that function's vote.
  if (Ratio& heaviest = *std::ranges::max_element(ratios, {}, &Ratio::before);
      ratios.size() > 1 && heaviest.before > kMostOfSum * total) {
    heaviest.vote = 0;
    unchanged =
        std::ranges::min(unchanged, unchanged_of(ratios, total).ratio, {}, &Ratio::logarithm);
  }
  // Sum all functions whose ratio agrees with `unchanged`: the sum is less noisy than one ratio.
  CostPair sum{}, largest{};
  for (const Ratio& ratio : ratios) {
    if (std::abs(ratio.logarithm - unchanged.logarithm) >
        2 * std::hypot(ratio.error, unchanged.error))
      continue;
    sum[faster] += ratio.before;
    sum[slower] += ratio.after;
    if (ratio.before > largest[faster])
      std::tie(largest[faster], largest[slower]) = std::pair(ratio.before, ratio.after);
  }
  // If one function dominates the sum, its own growth would pass for a slower machine, so the other
  // functions must confirm the slowdown.
  constexpr double kNotableFactor = 1.02;
  const CostPair others{sum[kBase] - largest[kBase], sum[kNew] - largest[kNew]};
  if (largest[faster] > kMostOfSum * sum[faster] && others[faster] > 0 &&
      sum[slower] / sum[faster] > kNotableFactor * std::max(others[slower] / others[faster], 1.0)) {
    sum = others;
    sum[slower] = std::max(sum[slower], sum[faster]);
  }
  factor = sum[slower] / sum[faster];
  for (const Side side : kSides)
    sampling_variance += std::max(100 / weights.percent_of(sum[side], side) - 1, 0.0) *
                         weights.means(side).inverse_samples;
}

double median_ratio(std::span<const CostPair> costs, const RunWeights& weights) {
  const std::vector<Ratio> ratios = ratios_of(costs, weights, kNew);
  if (ratios.empty()) return 1;
  const double lower = lower_median_of(ratios).logarithm;
  const double upper = -lower_median_of(ratios_of(costs, weights, kBase)).logarithm;
  const double total = std::log(weights.points_of_side(kNew) / weights.points_of_side(kBase));
  return std::exp(std::abs(lower - total) < std::abs(upper - total) ? lower : upper);
}

}  // namespace pipex::pipeline
