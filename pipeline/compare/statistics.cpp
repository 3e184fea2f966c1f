#include "pipeline/compare/statistics.h"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace pipex::pipeline {

Observed::Observed(const RunSeries& series, double run_count)
    : runs(run_count), least(series.least), most(series.most) {
  if (runs > 0) mean = series.sum / runs;
  if (runs > 1) variance = std::max(series.sum_of_squares - runs * mean * mean, 0.0) / (runs - 1);
}

Observed& Observed::scale(double factor) {
  for (double* value : {&mean, &least, &most}) *value *= factor;
  for (double* value : {&variance, &sampling_variance}) *value *= factor * factor;
  return *this;
}

Observed& Observed::shift(double amount) {
  for (double* value : {&mean, &least, &most}) *value += amount;
  return *this;
}

Observed& Observed::remove(double value) {
  const double squares = variance * (runs - 1) - std::pow(value - mean, 2) * runs / (runs - 1);
  mean = std::max((mean * runs - value) / (runs - 1), 0.0);
  runs -= 1;
  variance = runs > 1 ? std::max(squares, 0.0) / (runs - 1) : 0;
  return *this;
}

double normal_score(double chance) { return quantile(complement(boost::math::normal(), chance)); }

double student_score(double chance, double freedom) {
  return quantile(complement(boost::math::students_t(freedom), chance));
}

RiseTest::RiseTest(const Observed& before, const Observed& after, const Strictness& strictness)
    : before_(before),
      after_(after),
      chance_(strictness.chance),
      sampling_score_(std::max(strictness.least_score, normal_score(chance_))) {
  constexpr double kLeastNoise = 1e-9;  // Less is a rounding error.
  noise_ = kLeastNoise + sampling_score_ * std::sqrt(before.sampling_variance / before.runs +
                                                     after.sampling_variance / after.runs);
  const bool is_clear = after.least - before.most > std::max(strictness.clear_gap, noise_);
  if (!is_clear) noise_ = std::max(noise_, welch_margin());
}

// A side with one run is taken to vary as the other does.
double RiseTest::welch_margin() const {
  const double most_runs = std::max(before_.runs, after_.runs);
  if (before_.variance + after_.variance == 0) return 0;
  if (before_.runs == 1 || after_.runs == 1)
    return std::sqrt((before_.variance + after_.variance) * (1 + 1 / most_runs)) *
           student_score(chance_, most_runs - 1);
  // Runs that agree better than sampling allows do so by luck, which must not cost the test its
  // degrees of freedom.
  const auto part_of = [](const Observed& side) {
    return std::max(side.variance, side.sampling_variance) / side.runs;
  };
  const double before_part = part_of(before_) / (part_of(before_) + part_of(after_));
  const double freedom = 1 / (std::pow(before_part, 2) / (before_.runs - 1) +
                              std::pow(1 - before_part, 2) / (after_.runs - 1));
  return std::sqrt(before_.variance / before_.runs + after_.variance / after_.runs) *
         student_score(chance_, freedom);
}

int RiseTest::runs_needed() const {
  constexpr double kScoreOfFourInFive = 0.84;  // So that those runs usually settle it.
  constexpr int kLeastRuns = 3;
  const double spread = std::max(before_.variance, after_.variance);
  const double variance =
      (before_.runs > 1 ? before_.variance : spread) + (after_.runs > 1 ? after_.variance : spread);
  const double sampling_variance = before_.sampling_variance + after_.sampling_variance;
  int runs = std::max(kLeastRuns, static_cast<int>(std::min(before_.runs, after_.runs)) + 1);
  for (; runs < kMostRunsNeeded; ++runs) {
    const double score = std::max(sampling_score_, student_score(chance_, 2 * runs - 2));
    if ((score + kScoreOfFourInFive) * std::sqrt(std::max(variance, sampling_variance) / runs) <
        rise())
      break;
  }
  return runs;
}

}  // namespace pipex::pipeline
