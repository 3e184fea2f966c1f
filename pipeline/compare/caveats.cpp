#include "pipeline/compare/caveats.h"

#include <algorithm>
#include <cmath>

namespace pipex::pipeline {
namespace {
using Run = RunStacks::Run;

constexpr double kShortPart = 0.1;

class InputChecker {
 public:
  InputChecker(const MatchedRuns& runs, GatedFigures gated)
      : runs_(runs),
        is_gated_(gated.functions || gated.total),
        gated_(gated),
        has_unlike_units_(have_unlike_units(runs.log)) {}

  std::vector<Caveat> check() {
    const std::array medians{median_size(kBase), median_size(kNew)};
    note_runs(Caveat::Kind::damaged_run, is_gated_,
              [](const Run& run) { return run.quality.is_damaged; });
    note_runs(Caveat::Kind::empty_run, is_gated_,
              [](const Run& run) { return run.total == 0 && !run.quality.is_damaged; });
    note_runs(Caveat::Kind::short_run, is_gated_, [&](const Run& run) {
      // A host of a fleet may simply have little to do.
      return run.total > 0 && !run.quality.is_damaged && run.span_ns == 0 &&
             size_of(run) < kShortPart * medians[run.side];
    });
    check_selection();
    check_sizes(medians);
    if (has_unlike_units_)
      caveats_.push_back({.kind = Caveat::Kind::unlike_units, .prevents_verdict = gated_.total});
    check_kernel();
    check_names();
    check_quality();
    check_idle_time();
    note_runs(Caveat::Kind::throttled_run, false,
              [](const Run& run) { return run.quality.was_throttled; });
    note_runs(Caveat::Kind::pruned_run, false,
              [](const Run& run) { return run.pruned != RunStacks::Pruned::nothing; });
    return std::move(caveats_);
  }

 private:
  const RunWeights::SideMeans& means(Side side) const { return runs_.weights.means(side); }
  double size_of(const Run& run) const {
    return has_unlike_units_ ? run.samples : run.corrected_total();
  }
  // Of two runs, the longer one: a crash only shortens a run.
  double median_size(Side side) const {
    std::vector<double> sizes;
    for (const Run& run : runs_.log.runs()) {
      if (run.side == side) sizes.push_back(size_of(run));
    }
    std::ranges::sort(sizes);
    return sizes.empty() ? 0 : sizes[sizes.size() / 2];
  }

  void note_runs(Caveat::Kind kind, bool prevents_verdict,
                 const std::function<bool(const Run&)>& is_one, double amount = 0) {
    const auto& runs = runs_.log.runs();
    if (const auto first = std::ranges::find_if(runs, is_one); first != runs.end())
      caveats_.push_back({.kind = kind,
                          .subject = first->name,
                          .count = static_cast<std::size_t>(std::ranges::count_if(runs, is_one)),
                          .amounts = {amount, 0},
                          .prevents_verdict = prevents_verdict});
  }

  void check_selection() {
    const auto is_unselected = [](const Run& run) { return !run.unused_flags.empty(); };
    const auto first = std::ranges::find_if(runs_.log.runs(), is_unselected);
    if (first == runs_.log.runs().end()) return;
    note_runs(Caveat::Kind::unselected_run, false, is_unselected);
    caveats_.back().detail = first->unused_flags;
  }

  void check_sizes(const std::array<double, 2>& medians) {
    constexpr std::size_t kEnoughRuns = 3;
    constexpr double kFewSamples = 100;
    if (!runs_.weights.has_both_sides()) return;
    const std::array samples{means(kBase).samples, means(kNew).samples};
    if (medians[kNew] < kShortPart * medians[kBase] && samples[kNew] < kFewSamples) {
      caveats_.push_back({.kind = Caveat::Kind::short_new_side,
                          .amounts = samples,
                          .prevents_verdict = is_gated_});
    } else if (is_gated_ && std::ranges::min(samples) < kFewSamples) {
      caveats_.push_back({.kind = Caveat::Kind::few_samples, .amounts = samples});
    }
    if (is_gated_ && std::min(means(kBase).runs, means(kNew).runs) < kEnoughRuns)
      caveats_.push_back({.kind = Caveat::Kind::few_runs,
                          .amounts = {static_cast<double>(means(kBase).runs),
                                      static_cast<double>(means(kNew).runs)}});
  }

  // A recorder falls back to `:u` where the kernel may not be sampled, so runners can differ.
  void check_kernel() {
    constexpr double kNotablePercent = 2;
    double total = 0, in_kernel = 0;
    for (const Run& run : runs_.log.runs()) {
      total += run.excludes_kernel ? 0 : run.total;
      in_kernel += run.excludes_kernel ? 0 : run.in_kernel;
    }
    if (total == 0 || 100 * in_kernel < kNotablePercent * total) return;
    note_runs(
        Caveat::Kind::kernel_left_out, is_gated_,
        [](const Run& run) { return run.excludes_kernel; }, 100 * in_kernel / total);
  }

  void check_names() {
    constexpr double kNotablePercent = 10, kMostPercent = 50;
    const std::array percents{runs_.unnamed_percent(kBase), runs_.unnamed_percent(kNew)};
    if (const double most = std::ranges::max(percents); most >= kNotablePercent)
      caveats_.push_back({.kind = Caveat::Kind::unnamed_samples,
                          .amounts = percents,
                          .prevents_verdict = gated_.functions && most > kMostPercent});
    for (const Side side : kSides) {
      const auto modules = runs_.whole_modules();
      const auto first = std::ranges::find(modules, side, &WholeModules::Module::unnamed_side);
      if (first != modules.end())
        caveats_.push_back({.kind = Caveat::Kind::whole_module,
                            .side = side,
                            .subject = std::string(runs_.text(first->label)),
                            .count = static_cast<std::size_t>(std::ranges::count(
                                modules, side, &WholeModules::Module::unnamed_side))});
    }
  }

  void check_quality() {
    constexpr double kNotableCutPercent = 5;
    std::array<Quality, 2> sums;
    std::array<bool, 2> has_stacks{};
    for (const Run& run : runs_.log.runs()) {
      sums[run.side] += run.quality;
      has_stacks[run.side] |= run.has_callers || run.is_folded;
    }
    if (sums[kBase].lost_samples + sums[kNew].lost_samples > 0)
      caveats_.push_back(
          {.kind = Caveat::Kind::lost_samples,
           .amounts = {100 * sums[kBase].lost_part(), 100 * sums[kNew].lost_part()}});
    const std::array cut{100 * sums[kBase].cut_part(), 100 * sums[kNew].cut_part()};
    if (std::ranges::max(cut) >= kNotableCutPercent)
      caveats_.push_back({.kind = Caveat::Kind::cut_stacks, .amounts = cut});
    if (runs_.weights.has_both_sides() && has_stacks[kBase] != has_stacks[kNew])
      caveats_.push_back(
          {.kind = Caveat::Kind::no_stacks, .side = has_stacks[kBase] ? kNew : kBase});
  }

  void check_idle_time() {
    constexpr double kNotablePercent = 1;
    std::array<double, 2> idle{}, all{};
    for (const Run& run : runs_.log.runs()) {
      idle[run.side] += run.idle;
      all[run.side] += run.idle + run.total;
    }
    std::array<double, 2> percents{};
    for (const Side side : kSides)
      percents[side] = all[side] > 0 ? 100 * idle[side] / all[side] : 0;
    if (std::ranges::max(percents) >= kNotablePercent)
      caveats_.push_back({.kind = Caveat::Kind::idle_time, .amounts = percents});
  }

  const MatchedRuns& runs_;
  bool is_gated_;
  GatedFigures gated_;
  bool has_unlike_units_;
  std::vector<Caveat> caveats_;
};
}  // namespace

// A different unit scales both the weight per sample and the total. A different sampling rate
// changes only the weight per sample, and a slower program only the total.
bool have_unlike_units(const RunStacks& log) {
  constexpr double kLeastRatio = 50;
  const auto& runs = log.runs();
  const auto unitless =
      std::ranges::find_if(runs, [](const Run& run) { return run.total > 0 && !run.has_unit; });
  return unitless != runs.end() && std::ranges::any_of(runs, [&](const Run& run) {
           if (run.total == 0) return false;
           const double of_totals = std::log(run.total / unitless->total);
           const double of_periods = of_totals - std::log(run.samples / unitless->samples);
           return std::abs(of_periods) >= std::log(kLeastRatio) && of_totals / of_periods > 0.5;
         });
}

std::vector<Caveat> caveats_of_inputs(const MatchedRuns& runs, GatedFigures gated) {
  return InputChecker(runs, gated).check();
}

}  // namespace pipex::pipeline
