#include "pipeline/views/diff/comparison.h"

#include <fmt/core.h>

#include "pipeline/views/diff/causes.h"
#include "pipeline/views/diff/moved_work.h"

namespace pipex::pipeline {
namespace {
using Function = Comparison::Function;

// It keeps a rise of exactly the threshold from failing by a rounding error.
constexpr double kRoundingError = 1e-9;

// Judges the own or the total shares.
class ShareJudge {
 public:
  ShareJudge(const MatchedRuns& runs, const Noise& noise, std::span<const ShareOfRuns> shares,
             std::span<const double> moved, std::optional<double> most_points)
      : runs_(runs),
        shares_(shares),
        moved_(moved),
        most_points_(most_points),
        margins_(shares.size()) {
    double sum = 0;
    for (const ShareOfRuns& share : shares) sum += (share.percent[0] + share.percent[1]) / 2;
    for (u32 function = 1; function < shares.size(); ++function) {
      if (!is_present(function)) continue;
      Noise::Margin& margin = margins_[function] = noise.of_share(shares[function], sum);
      // What is left of moved work has the noise of the whole function that it was a part of.
      if (moved[function] != 0)
        margin.of_sampling = std::max(
            margin.of_sampling, noise.of_any_share() * moved[function] / shares[function].change());
    }
  }

  bool is_present(u32 function) const {
    return shares_[function].period[0] + shares_[function].period[1] > 0;
  }
  double noise_of(u32 function) const { return margins_[function].whole(); }
  double rise_of(u32 function) const { return shares_[function].change() - moved_[function]; }
  bool has_risen(u32 function) const {
    return rise_of(function) > noise_of(function) + kRoundingError;
  }
  bool fails(u32 function) const { return is_over_threshold(function) && has_risen(function); }
  // Only the spread between runs lets it pass.
  bool is_in_doubt(u32 function) const {
    return is_over_threshold(function) && !has_risen(function) &&
           rise_of(function) > margins_[function].of_sampling;
  }

  Function row_of(u32 function) const {
    const ShareOfRuns& share = shares_[function];
    const auto rounded = [](double value) {
      return static_cast<u64>(std::min(std::round(value), 0x1.fp63));
    };
    return {.name = runs_.name(function),
            .weights = {{{rounded(share.samples[0]), rounded(share.period[0])},
                         {rounded(share.samples[1]), rounded(share.period[1])}}},
            .percent = share.percent,
            .exceeds_noise = std::abs(share.change()) > noise_of(function) + kRoundingError,
            .fails = fails(function),
            .period = share.period,
            .noise = std::min(noise_of(function), 100.0),
            .moved = moved_[function]};
  }

 private:
  bool is_over_threshold(u32 function) const {
    return most_points_ && rise_of(function) > *most_points_ + kRoundingError;
  }

  const MatchedRuns& runs_;
  std::span<const ShareOfRuns> shares_;
  std::span<const double> moved_;
  std::optional<double> most_points_;
  std::vector<Noise::Margin> margins_;
};

struct Judges {
  ShareJudge own, total;
};

void sort_by_change(std::vector<Function>& functions) {
  std::ranges::sort(functions, {}, [](const Function& function) {
    return std::tuple(-std::round(1e6 * std::abs(function.change())),
                      -std::round(1e6 * function.change()), -function.percent[1], function.name);
  });
}

std::array<Weight, 2> mean_totals_of(const MatchedRuns& runs) {
  std::array<Weight, 2> totals;
  std::array<std::size_t, 2> counted_runs{};
  for (const RunLog::Run& run : runs.log.runs()) {
    totals[run.side].samples += run.samples;
    counted_runs[run.side] += run.samples > 0 ? 1 : 0;
  }
  for (const Side side : kSides) {
    const std::size_t count = std::max<std::size_t>(counted_runs[side], 1);
    totals[side] = {(totals[side].samples + count / 2) / count,
                    static_cast<u64>(std::min(std::round(runs.mean_total(side)), 0x1p64L - 1))};
  }
  return totals;
}

// Nothing if neither a share nor the total has risen beyond noise.
std::optional<GrowthEvidence> evidence_of(const Comparison& comparison, const MatchedRuns& runs,
                                          const FunctionWeights& weights, const MovedWork& moved,
                                          const Judges& judges) {
  const std::size_t size = weights.own.size();
  GrowthEvidence evidence{weights.dilution, moved.total, std::vector<bool>(size)};
  evidence.only_keeps_pace.resize(size);
  double in_one_function = 0;
  double in_leaves = 0;
  bool has_any_risen = false;
  for (u32 function = 1; function < size; ++function) {
    const auto [before, after] = weights.total[function].percent;
    const double growth = after - weights.dilution * before - moved.total[function];
    const bool is_part = std::min(before, after) < kWholeProgramPercent;
    const bool has_grown =
        growth > judges.total.noise_of(function) || judges.own.has_risen(function);
    const bool takes_longer = weights.total[function].period[1] > weights.total[function].period[0];
    // Broken stacks gather under a caller with no name.
    const bool is_junk = runs.name(function) == "[unknown]" && !judges.own.has_risen(function);
    evidence.may_be_cause[function] = (has_grown || (!is_part && takes_longer)) && !is_junk;
    evidence.only_keeps_pace[function] = judges.total.rise_of(function) < growth / 4;
    has_any_risen =
        has_any_risen || judges.own.has_risen(function) || judges.total.has_risen(function);
    if (has_grown && is_part) in_one_function = std::max(in_one_function, growth);
    const ShareOfRuns& own = weights.own[function];
    if (judges.own.has_risen(function))
      in_leaves += own.percent[1] - weights.dilution * own.percent[0] - moved.own[function];
  }
  evidence.most_growth = std::max(in_one_function, in_leaves);

  const bool has_total_risen =
      comparison.fails_on_total() ||
      (comparison.total_exceeds_noise() && comparison.total_change_percent() > 0);
  constexpr double kFarMore = 4;
  const bool is_mostly_even =
      100 * (weights.dilution - weights.dilution_by_time) > kFarMore * evidence.most_growth;
  if (has_total_risen && (!has_any_risen || evidence.most_growth <= 0 ||
                          (is_mostly_even && !comparison.fails_on_shares())))
    return GrowthEvidence{.dilution = weights.dilution_by_time,
                          .moved = moved.total,
                          .may_be_cause = std::vector<bool>(size, true),
                          .is_of_whole_program = true};
  return has_any_risen ? std::optional(std::move(evidence)) : std::nullopt;
}

// A caller that fails only because a cause below it does is no news.
void drop_callers_of_causes(Comparison& comparison) {
  for (const Comparison::Cause& cause : comparison.causes) {
    const auto own = std::ranges::find(comparison.functions, cause.function.name, &Function::name);
    if (!cause.function.fails && (own == comparison.functions.end() || !own->fails)) continue;
    std::erase_if(comparison.failed_with_callees, [&cause](const Function& caller) {
      return caller.name != cause.function.name &&
             std::ranges::find(cause.path, caller.name) != cause.path.end();
    });
  }
}

std::vector<Comparison::Doubt> doubts_of(const Comparison& comparison, const Noise& noise,
                                         const std::optional<Function>& largest) {
  constexpr std::size_t kEnoughRuns = 3;
  std::vector<Comparison::Doubt> doubts;
  const auto [base_runs, new_runs] = comparison.run_counts;
  if (!comparison.has_several_runs()) return doubts;
  if (std::min(base_runs, new_runs) < kEnoughRuns)
    doubts.push_back(
        {{},
         fmt::format("{} and {} are too few runs to tell a small change from noise; take 5 a side",
                     counted(base_runs, "base run"), counted(new_runs, "new run"))});
  const double change = comparison.total_change_percent();
  if (comparison.rules.most_total_percent && !comparison.fails_on_total() &&
      change > std::max(*comparison.rules.most_total_percent, noise.of_total().of_sampling))
    doubts.push_back({{},
                      fmt::format("the total rose by {:.2f}%, but noise between runs explains up "
                                  "to {:.2f}%: too few runs to tell",
                                  change, comparison.total_noise)});
  if (largest && !comparison.fails_on_shares())
    doubts.push_back({largest->name, fmt::format(" rose by {:.2f} points, but noise between runs "
                                                 "explains up to {:.2f}: too few runs to tell",
                                                 largest->change(), largest->noise)});
  return doubts;
}

}  // namespace

Comparison::Comparison(const MatchedRuns& runs, const Rules& given_rules)
    : rules(given_rules),
      totals(mean_totals_of(runs)),
      total_periods{runs.mean_total(CallTree::kBefore), runs.mean_total(CallTree::kAfter)},
      run_counts{runs.run_count(CallTree::kBefore), runs.run_count(CallTree::kAfter)} {
  const FunctionWeights weights(runs);
  const Noise noise(runs);
  const MovedWork moved(runs, weights,
                        {.trusts_missing_calls = runs.loss() == RunLog::Loss::none,
                         .counts_any_new_caller = !rules.children});
  bytes_needed_for_calls = moved.needed_bytes;
  total_noise = noise.of_total().whole();
  const bool gates_totals =
      rules.children || (has_several_runs() && !rules.gates_one_kind_of_share);
  const Judges judges{
      {runs, noise, weights.own, moved.own, rules.children ? std::nullopt : rules.most_points},
      {runs, noise, weights.total, moved.total, gates_totals ? rules.most_points : std::nullopt}};

  const ShareJudge& shown = rules.children ? judges.total : judges.own;
  std::optional<Function> most_doubted;
  functions.reserve(runs.size());
  for (u32 function = 1; function < runs.size(); ++function) {
    if (shown.is_present(function)) functions.push_back(shown.row_of(function));
    if (!shown.fails(function) && judges.total.fails(function))
      failed_with_callees.push_back(judges.total.row_of(function));
    for (const ShareJudge* judge : {&judges.own, &judges.total}) {
      if (judge->is_in_doubt(function) &&
          (!most_doubted || judge->rise_of(function) > most_doubted->change() + kRoundingError))
        most_doubted = judge->row_of(function);
    }
  }
  sort_by_change(functions);
  sort_by_change(failed_with_callees);
  doubts = doubts_of(*this, noise, most_doubted);

  const auto evidence =
      run_counts[0] > 0 ? evidence_of(*this, runs, weights, moved, judges) : std::nullopt;
  for (const Growth& growth :
       evidence ? find_causes(runs, weights, *evidence) : std::vector<Growth>()) {
    Cause cause{judges.total.row_of(growth.path.back()), {}};
    if (cause.function.period_change() <= 0 && !fails_on_shares()) continue;
    if (!causes.empty() && cause.function.change() < 0 &&
        100 * cause.function.period_change() <= total_noise * cause.function.period[0])
      continue;
    for (const u32 function : growth.path) cause.path.push_back(runs.name(function));
    causes.push_back(std::move(cause));
  }
  drop_callers_of_causes(*this);
}

double Comparison::total_change_percent() const {
  const auto [before, after] = total_periods;
  return before == 0 ? 0 : 100 * static_cast<double>(after - before) / static_cast<double>(before);
}

bool Comparison::fails_on_shares() const {
  return !failed_with_callees.empty() || std::ranges::any_of(functions, &Function::fails);
}

std::vector<std::string> Comparison::failures() const {
  std::vector<std::string> lines;
  for (const auto* rows : {&functions, &failed_with_callees}) {
    for (const Function& function : *rows) {
      if (function.fails)
        lines.push_back(
            fmt::format("{}{} rose by {:.2f} points, from {:.2f}% to {:.2f}%{} (--fail-above {})",
                        function.name, rows == &functions ? "" : " with its callees",
                        function.change(), function.percent[0], function.percent[1],
                        function.is_partly_moved()
                            ? fmt::format(", of which inlining explains {:.2f}", function.moved)
                            : "",
                        rules.most_points.value_or(0)));
    }
  }
  if (fails_on_total())
    lines.push_back(fmt::format("the total rose by {:.2f}% (--fail-total-above {})",
                                total_change_percent(), rules.most_total_percent.value_or(0)));
  return lines;
}

}  // namespace pipex::pipeline
