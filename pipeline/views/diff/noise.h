#pragma once

#include <cmath>

#include "pipeline/views/diff/function_weights.h"

namespace pipex::pipeline {

// How large a change must be to be more than noise. docs/ci.md gives the rule.
class Noise {
 public:
  // With one run a side, a share must move by this many standard errors of its sampling.
  static constexpr double kLeastScore = 3;
  // With more, these are the chances that an unchanged program is taken to have risen: in any own
  // share, again in any total share, and in its total.
  static constexpr double kChanceForShares = 0.01, kChanceForTotal = 0.005;

  struct Margin {
    double of_sampling = 0, of_runs = 0;

    double whole() const { return std::max(of_sampling, of_runs); }
  };

  explicit Noise(const MatchedRuns& runs);

  bool has_several_runs() const { return runs_[0] + runs_[1] > 2 && runs_[0] > 0 && runs_[1] > 0; }
  // In points. Each function has a part of the chance, as it has of `sum_of_shares`.
  Margin of_share(const ShareOfRuns& share, double sum_of_shares) const;
  // In points: the sampling noise of a share of a half, which is the most that there is.
  double of_any_share() const {
    return kLeastScore * 50 * std::sqrt(inverse_samples_[0] + inverse_samples_[1]);
  }
  // In percent of the base.
  Margin of_total() const;

 private:
  using Pair = std::array<double, 2>;
  double of_runs(const Pair& variances, const Pair& least_variances, double chance) const;

  Pair runs_{};
  Pair inverse_samples_{};  // Times p(1 - p), it is the variance that sampling gives a mean share.
  // Of the totals, as parts of the base's mean: between runs, and of a mean from sampling.
  Pair total_variances_{}, total_sampling_variances_{};
};

}  // namespace pipex::pipeline
