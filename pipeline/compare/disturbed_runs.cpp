#include "pipeline/compare/disturbed_runs.h"

#include <cmath>

namespace pipex::pipeline {
namespace {
struct OutlierRule {
  double least_deviation, sampling_score, chance;
};
// Real runs have long tails, and setting one aside makes the others look steadier than they are. So
// the bar is high, and higher still for the many functions.
constexpr OutlierRule kForTotal{3, 3, 0.001}, kForFunction{3, 4, 0.0001};

// Estimates run-to-run variance from both sides, as a multiple of the sampling variance.
bool is_far_from(const Observed& rest, double value, const Observed& other,
                 const OutlierRule& rule) {
  constexpr double kMostScore = 15;  // Without a cap, two runs per side never yield an outlier.
  double freedom = 0;
  double dispersion = 0;
  for (const Observed* side : {&rest, &other}) {
    if (side->sampling_variance <= 0) continue;
    freedom += side->runs - 1;
    dispersion += (side->runs - 1) * side->variance / side->sampling_variance;
  }
  if (freedom < 1 || rest.sampling_variance <= 0) return false;
  const double score = std::abs(value - rest.mean) / std::sqrt(rest.sampling_variance);
  return score > rule.sampling_score &&
         score > std::min(student_score(rule.chance, freedom), kMostScore) *
                     std::sqrt(dispersion / freedom * (1 + 1 / rest.runs));
}

// The other side may have a disturbed run too, which must not hide this one.
bool is_outlier(double value, const Observed& rest, const Observed& other,
                const OutlierRule& rule) {
  if (is_far_from(rest, value, other, rule)) return true;
  if (other.runs < 3) return false;
  const double extreme =
      other.most - other.mean > other.mean - other.least ? other.most : other.least;
  const Observed others_rest = Observed(other).remove(extreme);
  return is_far_from(others_rest, extreme, rest, rule) &&
         is_far_from(rest, value, others_rest, rule);
}

class DisturbanceFinder {
 public:
  DisturbanceFinder(const MatchedRuns& runs, const FunctionCosts& costs)
      : runs_(runs), costs_(costs), totals_{totals_of(runs, kBase), totals_of(runs, kNew)} {}

  void check_total(std::size_t run) {
    const Side side = side_of(run);
    if (totals_[side].runs < 2) return;
    const double value =
        100 * runs_.log.runs()[run].corrected_total() / runs_.weights.means(kBase).total;
    Observed rest = Observed(totals_[side]).remove(value);
    Observed other = totals_[other_side(side)];
    // Of two runs, a disturbance has slowed the longer one.
    if (rest.runs == 1 && value < rest.mean) return;
    // Runs vary in proportion to their length, so both sides get the same relative noise.
    for (Observed* each : {&rest, &other})
      each->sampling_variance = each->mean * each->mean * runs_.weights.means(side).inverse_samples;
    const double deviation = 100 * (value / rest.mean - 1);
    const bool is_double_of_lone_run = rest.runs == 1 && other.runs == 1 && deviation >= 100;
    if (is_double_of_lone_run || (std::abs(deviation) > kForTotal.least_deviation &&
                                  is_outlier(value, rest, other, kForTotal)))
      note({run, 0, deviation});
  }

  void check_share(std::size_t run, u32 function, Scope scope, double percent) {
    const Side side = side_of(run);
    Observed rest = costs_.share(function, scope, side);
    if (rest.runs < 3) return;
    const double deviation = percent - rest.remove(percent).mean;
    if (std::abs(deviation) <= kForFunction.least_deviation) return;
    Observed other = costs_.share(function, scope, other_side(side));
    const double midway = rest.mean + deviation / 2;
    rest.sampling_variance = midway * (100 - midway) * runs_.weights.means(side).inverse_samples;
    other.sampling_variance =
        other.mean * (100 - other.mean) * runs_.weights.means(other_side(side)).inverse_samples;
    if (is_outlier(percent, rest, other, kForFunction)) note({run, function, deviation});
  }

  std::vector<DisturbedRun> found() const {
    std::vector<DisturbedRun> found;
    for (const DisturbedRun& run : worst_) {
      if (run.deviation != 0) found.push_back(run);
    }
    return found;
  }

 private:
  Side side_of(std::size_t run) const { return runs_.log.runs()[run].side; }
  void note(const DisturbedRun& run) {
    DisturbedRun& worst = worst_[side_of(run.run)];
    if (std::abs(run.deviation) > std::abs(worst.deviation) + 1e-9) worst = run;
  }

  const MatchedRuns& runs_;
  const FunctionCosts& costs_;
  std::array<Observed, 2> totals_;
  std::array<DisturbedRun, 2> worst_;
};
}  // namespace

std::vector<DisturbedRun> find_disturbed_runs(const MatchedRuns& runs, const FunctionCosts& costs,
                                              bool compares_totals) {
  if (!runs.weights.has_both_sides() || !runs.weights.has_several_runs()) return {};
  DisturbanceFinder finder(runs, costs);
  for_each_run(runs, [&](std::size_t run, const auto& percents) {
    if (compares_totals) finder.check_total(run);
    for (const Scope scope : kScopes) {
      for (u32 function = 1; function < runs.size(); ++function)
        finder.check_share(run, function, scope, percents[function].in(scope));
    }
  });
  return finder.found();
}

}  // namespace pipex::pipeline
