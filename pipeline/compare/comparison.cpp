#include "pipeline/compare/comparison.h"

#include <cmath>

#include "pipeline/compare/causes.h"
#include "pipeline/compare/disturbed_runs.h"

namespace pipex::pipeline {
namespace {
using Function = Comparison::Function;
using Verdict = Comparison::Verdict;

// It keeps a rise of exactly the threshold from failing by a rounding error.
constexpr double kRoundingError = 1e-9;
// Where there is no gate, these are the gaps that set two sides clearly apart.
constexpr double kUsualMostPoints = 2, kUsualMostPercent = 5;

// Sets disturbed runs aside, and returns the costs in the others.
FunctionCosts undisturbed_costs(Comparison& result) {
  MatchedRuns& runs = result.runs;
  std::optional<FunctionCosts> costs(runs);
  const bool compares_totals =
      result.total.is_comparable && (!result.is_by_share() || result.rules.most_total_percent);
  const std::vector<DisturbedRun> disturbed = find_disturbed_runs(runs, *costs, compares_totals);
  for (const auto& [run, function, deviation] : disturbed) {
    runs.weights.set_aside(run);
    result.caveats.push_back(
        {.kind = function == 0 ? Caveat::Kind::disturbed_total : Caveat::Kind::disturbed_share,
         .subject = runs.log.runs()[run].name,
         .amounts = {deviation, 0},
         .detail = runs.name(function)});
  }
  if (!disturbed.empty()) costs.emplace(runs);
  return std::move(*costs);
}

void describe_totals(Comparison& result) {
  for (const Side side : kSides) {
    const RunWeights::SideMeans& means = result.runs.weights.means(side);
    const bool has_counts = std::ranges::none_of(
        result.runs.log.runs(),
        [side](const RunStacks::Run& run) { return run.side == side && !run.has_counts; });
    result.total.periods[side] = means.total;
    result.total.samples[side] = has_counts ? means.samples : 0;
    result.total.runs[side] = means.runs;
  }
  if (result.total.periods[kBase] > 0)
    result.total.change_percent =
        100 * (result.total.periods[kNew] / result.total.periods[kBase] - 1);
}

void judge_total(Comparison& result, bool may_fail) {
  constexpr double kChance = 0.005;
  Comparison::Total& total = result.total;
  const Side higher = total.change_percent >= 0 ? kNew : kBase;
  const RiseTest test(totals_of(result.runs, other_side(higher)), totals_of(result.runs, higher),
                      {.chance = kChance,
                       .clear_gap = result.rules.most_total_percent.value_or(kUsualMostPercent)});
  total.noise_percent = test.noise();
  if (test.is_beyond_noise()) total.trend = higher == kNew ? Trend::rose : Trend::fell;
  if (!may_fail ||
      total.change_percent <= result.rules.most_total_percent.value_or(INFINITY) + kRoundingError)
    return;
  total.fails = test.is_beyond_noise();
  total.is_in_doubt = !total.fails;
  if (total.is_in_doubt) result.runs_needed = test.runs_needed();
}

void sort_by_change(std::vector<Function>& functions) {
  std::ranges::sort(functions, {}, [](const Function& function) {
    return std::tuple(-std::round(1e6 * std::abs(function.points)),
                      -std::round(1e6 * function.points), -function.percent[kNew], function.name);
  });
}

Function unjudged_row(const MatchedRuns& runs, const FunctionCosts& costs, u32 function,
                      Scope scope) {
  Function row{.name = runs.name(function), .scope = scope};
  for (const Side side : kSides) {
    const double points = costs.points(function, scope, side);
    row.percent[side] = runs.weights.percent_of(points, side);
    row.period[side] = runs.weights.period_of(points, side);
    row.points += side == kNew ? points : -points;
  }
  return row;
}

// Fills in all that a comparison says of functions.
class FunctionJudge {
 public:
  FunctionJudge(Comparison& result, const FunctionCosts& costs, bool may_fail)
      : result_(result),
        runs_(result.runs),
        rules_(result.rules),
        costs_(costs),
        may_fail_(may_fail),
        gates_callees_too_(!rules_.gates_only_shown_scope && !is_anything_pruned()),
        inlining_(runs_, costs,
                  {.trusts_missing_calls = !is_anything_pruned(),
                   .counts_any_new_caller = rules_.shown_scope == kSelf}),
        judges_{judge_for(kBase), judge_for(kNew)} {}

  void judge_all() {
    result_.bytes_needed_for_calls = inlining_.needed_bytes;
    note_machine_speed();
    u32 most_doubted = 0;
    for (u32 function = 1; function < runs_.size(); ++function) {
      const std::array rows{row_of(function, kSelf), row_of(function, kWithCallees)};
      const Function& shown = rows[rules_.shown_scope];
      if (shown.period[kBase] + shown.period[kNew] > 0) result_.functions.push_back(shown);
      if (!shown.fails && rows[kWithCallees].fails) failed_with_callees_.push_back(function);
      result_.trends[function] = {rows[kSelf].trend, rows[kWithCallees].trend};
      for (const Function& row : rows) {
        if (!row.is_in_doubt ||
            (result_.most_doubted && row.points <= result_.most_doubted->points + kRoundingError))
          continue;
        result_.most_doubted = row;
        most_doubted = function;
      }
    }
    if (result_.most_doubted && !result_.may_be_machine())
      result_.runs_needed =
          std::max(result_.runs_needed,
                   judges_[kNew].runs_needed(most_doubted, result_.most_doubted->scope));
    sort_by_change(result_.functions);
    if (may_fail_) find_sites();
  }

 private:
  GrowthJudge judge_for(Side side) const {
    return {runs_, costs_, inlining_, side, rules_.most_points.value_or(kUsualMostPoints)};
  }
  bool is_anything_pruned() const {
    return std::ranges::any_of(runs_.log.runs(), [](const RunStacks::Run& run) {
      return run.pruned != RunStacks::Pruned::nothing;
    });
  }
  bool is_gated(Scope scope) const {
    return may_fail_ && rules_.most_points &&
           (scope == rules_.shown_scope || (scope == kWithCallees && gates_callees_too_));
  }

  void note_machine_speed() {
    constexpr double kNotableFactor = 1.05;
    for (const Side side : kSides) {
      const RunWeights::SideMeans& means = runs_.weights.means(side);
      result_.path_noise.machine_factor[side] = judges_[side].machine_factor();
      result_.path_noise.variance_per_point[side] = runs_.weights.points_of_side(side) *
                                                    means.inverse_samples /
                                                    static_cast<double>(means.runs);
    }
    const bool is_slower = result_.total.trend == Trend::rose;
    const double factor = judges_[is_slower ? kNew : kBase].machine_factor();
    if (result_.total.trend == Trend::none || factor < kNotableFactor) return;
    machine_trend_ = result_.total.trend;
    result_.caveats.push_back({.kind = Caveat::Kind::machine_speed,
                               .amounts = {100 * ((is_slower ? factor : 1 / factor) - 1), 0}});
  }

  Function row_of(u32 function, Scope scope) const {
    Function row = unjudged_row(runs_, costs_, function, scope);
    const Side higher = row.points >= 0 ? kNew : kBase;
    const GrowthJudge::Growth growth = judges_[higher].growth_of(function, scope);
    row.noise = growth.noise;
    row.share_noise = std::min(growth.share_noise, 100.0);
    const bool is_replaced = inlining_.is_replaced[function];
    (is_replaced ? row.replaced : row.inlining) = inlining_.moved[scope][function];
    if (growth.is_beyond_noise) {
      row.trend = higher == kNew ? Trend::rose : Trend::fell;
    } else {
      row.explanation = explanation_of(row);
    }
    const bool is_one_sided = costs_.points(function, kWithCallees, other_side(higher)) == 0;
    (higher == kNew ? row.is_new : row.has_vanished) =
        is_replaced || (is_one_sided && growth.is_beyond_noise &&
                        std::abs(row.inlining) < std::abs(row.points) / 2);
    if (higher == kNew && is_gated(scope) && growth.points > *rules_.most_points + kRoundingError) {
      // The share of a function that calls all others cannot rise, however many runs there are.
      row.fails = growth.is_beyond_noise;
      if (scope == kSelf && row.is_whole_profile() && !judges_[kNew].knows_machine_speed()) {
        row.may_be_machine =
            !row.fails && !rules_.most_total_percent && result_.total.trend == Trend::rose;
        row.is_in_doubt = row.may_be_machine;
      } else {
        const double base_percent = row.percent[kBase] + inlining_.moved[scope][function];
        row.is_in_doubt = !row.fails && growth.has_share_risen &&
                          (scope == kSelf || base_percent < Comparison::kWholeProgramPercent);
      }
    }
    if (!row.fails && !row.is_in_doubt && is_hidden_by_speed_up(row))
      row.is_in_doubt = row.may_be_machine = true;
    return row;
  }

  // If most functions grew and the total did not, either work has moved into them, or a speed-up
  // of the rest happens to cancel a slower machine.
  bool is_hidden_by_speed_up(const Function& row) const {
    constexpr double kLeastFactor = 1.15;
    const double factor = judges_[kNew].machine_factor();
    return row.scope == kSelf && is_gated(kSelf) && factor >= kLeastFactor &&
           1 + result_.total.change_percent / 100 < std::sqrt(factor) &&
           row.share_change() > row.share_noise &&
           row.points - row.inlining - row.replaced > rules_.most_points.value_or(0) + row.noise;
  }

  Comparison::Explanation explanation_of(const Function& row) const {
    using enum Comparison::Explanation;
    const double size = std::abs(row.points);
    if (size < kRoundingError) return nothing;
    if (std::abs(row.inlining) > size / 2 && size > row.noise) return inlining;
    if (size <= row.noise || result_.total.trend == Trend::none || result_.is_by_share())
      return noise;
    return machine_trend_ == (row.points > 0 ? Trend::rose : Trend::fell) ? machine_speed : nothing;
  }

  // If a function's callees add almost nothing, report its self time, so that the output does not
  // show two nearly equal figures.
  Function row_of(const GrowthSite& site) const {
    constexpr double kLeastOwnPart = 0.95;
    const Function self = row_of(site.path.back(), kSelf);
    const Function row = row_of(site.path.back(), site.scope);
    const bool is_leaf = self.period[kBase] >= kLeastOwnPart * row.period[kBase] &&
                         self.period[kNew] >= kLeastOwnPart * row.period[kNew] &&
                         self.trend == row.trend && self.fails >= row.fails;
    return is_leaf && rules_.shown_scope == kSelf ? self : row;
  }

  std::vector<GrowthSite> sites_on(Side side, double least_points) const {
    auto sites = find_causes(runs_, costs_, judges_[side], least_points,
                             rules_.most_points.value_or(kUsualMostPoints));
    // With inlining, work may have grown under a name whose cost has not.
    std::erase_if(sites, [&](const GrowthSite& site) {
      return row_of(site).trend != (side == kNew ? Trend::rose : Trend::fell);
    });
    return sites;
  }

  void describe(std::span<const GrowthSite> sites, std::vector<Comparison::Site>& described) const {
    for (const GrowthSite& site : sites) {
      described.push_back({row_of(site), {}});
      for (const u32 function : site.path) described.back().path.push_back(runs_.name(function));
    }
  }

  void find_sites() {
    constexpr double kLeastImprovement = 1, kLeastCause = 0.01;
    // Growth within the gate's threshold is not reported as a cause, unless something else fails.
    const bool passes = rules_.most_points && !result_.total.fails &&
                        failed_with_callees_.empty() && result_.failed_functions().empty();
    std::vector<GrowthSite> causes =
        sites_on(kNew, passes ? *rules_.most_points + kRoundingError : kLeastCause);
    describe(causes, result_.causes);
    describe(sites_on(kBase,
                      std::min(kLeastImprovement, rules_.most_points.value_or(kLeastImprovement))),
             result_.improvements);
    if (failed_with_callees_.empty()) return;

    // A caller or callee that fails only because a cause does is no news.
    std::erase_if(causes, [this](const GrowthSite& cause) { return !row_of(cause).fails; });
    const FunctionTotals<double> unexplained = growth_outside(causes, runs_, judges_[kNew]);
    for (const u32 function : failed_with_callees_) {
      const Function row = row_of(function, kWithCallees);
      const bool is_cause = std::ranges::any_of(
          causes, [function](const GrowthSite& cause) { return cause.path.back() == function; });
      if (causes.empty() || is_cause ||
          unexplained[function].total > std::max(rules_.most_points.value_or(0), row.points / 2))
        result_.failed_with_callees.push_back(row);
    }
    sort_by_change(result_.failed_with_callees);
  }

  Comparison& result_;
  const MatchedRuns& runs_;
  const Comparison::Rules& rules_;
  const FunctionCosts& costs_;
  bool may_fail_, gates_callees_too_;
  Inlining inlining_;
  std::array<GrowthJudge, 2> judges_;  // Of growth on each side.
  std::vector<u32> failed_with_callees_;
  Trend machine_trend_ = Trend::none;
};

Verdict verdict_of(const Comparison& result, bool can_judge) {
  if (!can_judge) return Verdict::cannot_judge;
  if (result.total.fails || !result.failed_functions().empty() ||
      !result.rules.failed_checks.empty())
    return Verdict::failed;
  if (result.total.is_in_doubt || result.most_doubted) return Verdict::inconclusive;
  return result.rules.has_gate() ? Verdict::passed : Verdict::not_gated;
}
}  // namespace

Trend Comparison::PathNoise::trend_of(const std::array<double, 2>& points, Trend expected) const {
  const Side higher = expected == Trend::rose ? kNew : kBase;
  const double growth = points[higher] / machine_factor[higher] - points[other_side(higher)];
  const double variance =
      points[kBase] * variance_per_point[kBase] + points[kNew] * variance_per_point[kNew];
  return growth > kScore * std::sqrt(variance) ? expected : Trend::none;
}

Comparison::Comparison(const RunStacks& log, Rules given_rules)
    : rules(std::move(given_rules)),
      runs(log, rules.by_share || have_unlike_units(log) ? RunWeights::Basis::share
                                                         : RunWeights::Basis::cost),
      caveats(caveats_of_inputs(
          runs, {rules.most_points.has_value(), rules.most_total_percent.has_value()})),
      trends(runs.size()) {
  const bool can_judge = std::ranges::none_of(caveats, &Caveat::prevents_verdict);
  total.is_comparable = runs.weights.has_both_sides() && !have_unlike_units(log);
  const FunctionCosts costs = undisturbed_costs(*this);
  describe_totals(*this);
  if (total.is_comparable) judge_total(*this, can_judge);
  if (runs.weights.has_both_sides()) {
    FunctionJudge(*this, costs, can_judge).judge_all();
  } else {
    for (u32 function = 1; function < runs.size(); ++function) {
      const Function row = unjudged_row(runs, costs, function, rules.shown_scope);
      if (row.points != 0) functions.push_back(row);
    }
    sort_by_change(functions);
  }
  std::ranges::stable_sort(caveats, std::greater<>(), &Caveat::prevents_verdict);
  verdict = verdict_of(*this, can_judge);
}

std::vector<const Function*> Comparison::failed_functions() const {
  std::vector<const Function*> failed;
  for (const std::vector<Function>* rows : {&functions, &failed_with_callees}) {
    for (const Function& function : *rows) {
      if (function.fails) failed.push_back(&function);
    }
  }
  std::ranges::stable_sort(failed, std::greater<>(), &Function::points);
  return failed;
}

}  // namespace pipex::pipeline
