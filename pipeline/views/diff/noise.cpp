#include "pipeline/views/diff/noise.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace pipex::pipeline {
namespace {
double normal_score(double chance) { return quantile(complement(boost::math::normal(), chance)); }
}  // namespace

Noise::Noise(const MatchedRuns& runs) {
  const long double base = runs.mean_total(CallTree::kBefore);
  for (const Side side : kSides) runs_[side] = static_cast<double>(runs.run_count(side));
  const std::array means{base, runs.mean_total(CallTree::kAfter)};
  for (const RunLog::Run& run : runs.log.runs()) {
    if (run.total == 0) continue;
    const double count = runs_[run.side];
    const double inverse =
        run.samples > 0 ? 1 / static_cast<double>(run.samples) / (count * count) : 0;
    inverse_samples_[run.side] += inverse;
    if (base == 0) continue;
    total_sampling_variances_[run.side] +=
        std::pow(static_cast<double>(run.total / base), 2) * inverse;
    if (count > 1)
      total_variances_[run.side] +=
          std::pow(static_cast<double>((run.total - means[run.side]) / base), 2) / (count - 1);
  }
}

// Welch's test. A side with one run is taken to vary as the other does.
double Noise::of_runs(const Pair& variances, const Pair& least_variances, double chance) const {
  double of_difference = 0;
  double freedom = std::max(runs_[0], runs_[1]) - 1;
  if (runs_[0] == 1 || runs_[1] == 1) {
    of_difference = (variances[0] + variances[1]) * (1 / runs_[0] + 1 / runs_[1]);
  } else {
    of_difference = variances[0] / runs_[0] + variances[1] / runs_[1];
    // Runs that agree better than sampling allows do so by luck, which must not cost the test its
    // freedom.
    const Pair parts{std::max(variances[0] / runs_[0], least_variances[0]),
                     std::max(variances[1] / runs_[1], least_variances[1])};
    freedom = std::pow(parts[0] + parts[1], 2) /
              (parts[0] * parts[0] / (runs_[0] - 1) + parts[1] * parts[1] / (runs_[1] - 1));
  }
  if (of_difference < 1e-20) return 0;
  return std::sqrt(of_difference) * quantile(complement(boost::math::students_t(freedom), chance));
}

Noise::Margin Noise::of_share(const ShareOfRuns& share, double sum_of_shares) const {
  // The two-proportion test, with the proportions pooled.
  const auto [before, after] = inverse_samples_;
  const double pooled =
      (before > 0 && after > 0
           ? (share.percent[0] * after + share.percent[1] * before) / (before + after)
           : (share.percent[0] + share.percent[1]) / 2);
  const double variance = std::max(pooled * (100 - pooled), 0.0);
  const double error = std::sqrt(variance * (before + after));
  if (!has_several_runs()) return {kLeastScore * error};

  constexpr double kLeastChance = 1e-12;
  const double chance = std::max(
      kChanceForShares * (share.percent[0] + share.percent[1]) / 2 / sum_of_shares, kLeastChance);
  Pair variances{};
  for (const Side side : kSides) {
    const double spread = share.percent_squared[side] - share.percent[side] * share.percent[side];
    // What is left of equal shares is a rounding error.
    if (runs_[side] > 1 && spread > 1e-12 * share.percent_squared[side])
      variances[side] = spread * runs_[side] / (runs_[side] - 1);
  }
  return {std::max(kLeastScore, normal_score(chance)) * error,
          of_runs(variances, {variance * before, variance * after}, chance)};
}

Noise::Margin Noise::of_total() const {
  const double error = 100 * std::sqrt(total_sampling_variances_[0] + total_sampling_variances_[1]);
  if (!has_several_runs()) return {kLeastScore * error};
  return {normal_score(kChanceForTotal) * error,
          100 * of_runs(total_variances_, total_sampling_variances_, kChanceForTotal)};
}

}  // namespace pipex::pipeline
