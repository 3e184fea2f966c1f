#include "pipeline/views/diff/comparison_words.h"

#include <fmt/core.h>
#include <cmath>

#include "formats/text/escape.h"
#include "formats/text/short_name.h"
#include "pipeline/core/amount_text.h"

namespace pipex::pipeline {
namespace {
using Verdict = Comparison::Verdict;

std::string noise_text(double noise) {
  return noise >= 0.005 ? fmt::format(" (±{:.2f})", noise) : "";
}

// "25.0% of the base's samples and 3.1% of the new side's"
std::string on_each_side(const std::array<double, 2>& percents, std::string_view things) {
  const auto text = [&](Side side) {
    return percents[side] < 0.05 ? std::string("under 0.1%")
                                 : fmt::format("{:.1f}%", percents[side]);
  };
  if (percents[kNew] == 0) return fmt::format("{} of the base's {}", text(kBase), things);
  if (percents[kBase] == 0) return fmt::format("{} of the new side's {}", text(kNew), things);
  return fmt::format("{} of the base's {} and {} of the new side's", text(kBase), things,
                     text(kNew));
}

std::string whole_count(double count, std::string_view noun) {
  return counted(static_cast<std::size_t>(std::llround(count)), noun);
}

std::string uniform_change_text(const ProfileEvent& event, double percent) {
  const bool is_more = percent > 0;
  const char* effect = is_more ? "does not count against any function" : "can hide a regression";
  if (event.unit == "bytes" || event.name.ends_with("_objects"))
    return fmt::format("Most functions have about {0:.0f}% {1}, which suggests {1} work; this {2}.",
                       std::abs(percent), is_more ? "more" : "less", effect);
  return is_more ? fmt::format(
                       "Most functions took about {:.0f}% longer, which suggests a slower "
                       "machine{} or more work; this {}.",
                       percent, event.is_latency() ? ", fewer threads at work" : "", effect)
                 : fmt::format(
                       "Most functions took about {:.0f}% less time, which suggests a faster "
                       "machine or less work; this {}.",
                       -percent, effect);
}
}  // namespace

std::string brief_name(std::string_view name) {
  constexpr std::size_t kMostCharacters = 100;
  const std::string text = formats::printable(
      name.size() > kMostCharacters ? formats::short_name(name) : std::string(name));
  const std::string_view start = formats::first_characters(text, kMostCharacters);
  return start == text ? text : std::string(start) + "…";
}

std::string signed_text(double points) {
  return fmt::format("{:+.2f}", std::abs(points) < 0.005 ? 0 : points);
}

std::string_view ComparisonWords::headline() const {
  constexpr std::array<std::string_view, 5> kHeadlines{"", "Passed", "Inconclusive", "Failed",
                                                       "Cannot judge"};
  return kHeadlines.at(static_cast<std::size_t>(of_.verdict));
}

std::string ComparisonWords::function_limit() const {
  const double points = of_.rules.most_points.value_or(0);
  return fmt::format("{} point{} of {}", points, points == 1 ? "" : "s",
                     of_.is_by_share() ? "share" : "the base's total");
}

std::string ComparisonWords::rise_in_doubt() const {
  std::string text;
  if (const auto& function = of_.most_doubted)
    text = fmt::format("{}{} grew by {:.2f} points, over the limit of {}", quote_(function->name),
                       function->scope == kWithCallees ? " with its callees" : "", function->points,
                       function_limit());
  if (of_.total.is_in_doubt)
    text += fmt::format("{} total rose by {:.2f}%, over the limit of {}%",
                        text.empty() ? "The" : ", and the", of_.total.change_percent,
                        of_.rules.most_total_percent.value_or(0));
  if (!of_.may_be_machine()) return text + ", but noise could explain that.";
  return fmt::format("{}, but {}, so a slower machine would look the same.", text,
                     of_.most_doubted->is_whole_profile() ? "it is nearly all of the profile"
                                                          : "most functions grew as much");
}

std::vector<std::string> ComparisonWords::reasons() const {
  constexpr std::size_t kMostChecks = 3;
  const Comparison::Rules& rules = of_.rules;
  std::vector<std::string> reasons;
  if (of_.verdict == Verdict::cannot_judge) {
    reasons = caveats(true);
  } else if (of_.verdict == Verdict::inconclusive && of_.may_be_machine()) {
    reasons = {rise_in_doubt(), of_.most_doubted->is_whole_profile()
                                    ? "Add --fail-total-above to fail on it."
                                    : "If the machine was as fast, work has moved into them."};
  } else if (of_.verdict == Verdict::inconclusive) {
    reasons = {rise_in_doubt(),
               of_.runs_needed < RiseTest::kMostRunsNeeded
                   ? fmt::format("About {} runs per side are needed to decide.", of_.runs_needed)
                   : fmt::format("Over {} runs per side, or longer runs, are needed to decide.",
                                 of_.runs_needed)};
  } else if (const std::size_t failed = of_.failed_functions().size();
             rules.most_points && (failed > 0 || of_.verdict == Verdict::passed)) {
    reasons.push_back(fmt::format("{} grew by more than {}.",
                                  failed > 0 ? counted(failed, "function") : "No function",
                                  function_limit()));
  }
  if (of_.total.fails || (of_.verdict == Verdict::passed && rules.most_total_percent))
    reasons.push_back(fmt::format("The total {} by more than {}%.",
                                  of_.total.fails ? "rose" : "did not rise",
                                  rules.most_total_percent.value_or(0)));
  if (of_.verdict == Verdict::failed && of_.total.is_in_doubt)
    reasons.push_back(fmt::format("The total is over its limit of {}%, but within noise.",
                                  rules.most_total_percent.value_or(0)));
  if (of_.verdict == Verdict::passed && !rules.most_total_percent &&
      of_.total.trend == Trend::rose && !of_.is_by_share())
    reasons.emplace_back(
        "But the total rose beyond noise, which fails only with --fail-total-above.");
  for (const std::string& check :
       std::span(rules.failed_checks).first(std::min(rules.failed_checks.size(), kMostChecks)))
    reasons.push_back(quote_(check) + '.');
  if (rules.failed_checks.size() > kMostChecks)
    reasons.push_back(counted(rules.failed_checks.size() - kMostChecks, "more such check") +
                      " failed.");
  return reasons;
}

std::string ComparisonWords::caveat(const Caveat& caveat) const {
  using enum Caveat::Kind;
  const std::string subject =
      quote_(caveat.subject) +
      (caveat.count > 1 ? fmt::format(" and {} more", caveat.count - 1) : "");
  const char* is = caveat.count > 1 ? "are" : "is";
  const char* has = caveat.count > 1 ? "have" : "has";
  const char* side = caveat.side == kBase ? "the base" : "the new side";
  const auto [first, second] = caveat.amounts;
  switch (caveat.kind) {
    case damaged_run:
      return fmt::format("{} {} damaged, so part of the run is missing.", subject, is);
    case empty_run:
      return fmt::format("{} {} no samples.", subject, has);
    case short_run:
      return fmt::format(
          "{} {} under a tenth of the median total of that side's runs; the program may have "
          "crashed.",
          subject, has);
    case pruned_run:
      return fmt::format("{} {} [pruned] stacks, so callers' totals are too low.", subject, has);
    case throttled_run:
      return fmt::format(
          "The kernel throttled sampling in {}, so totals are too low; record with a lower -F.",
          subject);
    case unselected_run:
      return fmt::format(
          "{} {} compared without {}, which needs the recording; the result holds only if the "
          "export used the same flags.",
          subject, is, quote_(caveat.detail));
    case lost_samples:
      return on_each_side(caveat.amounts, "samples") +
             " were lost; the figures are corrected for that.";
    case cut_stacks:
      return on_each_side(caveat.amounts, "stacks") +
             " are truncated, so callers' totals are too low.";
    case unnamed_samples:
      return on_each_side(caveat.amounts, "samples") +
             " have no function name: symbols are missing.";
    case idle_time:
      return on_each_side(caveat.amounts, "samples") + " are idle time, and are left out.";
    case short_new_side:
      return fmt::format(
          "A new run has only {}, and under a tenth of the base's total; the program may have "
          "crashed.",
          whole_count(second, "sample"));
    case few_samples:
      return fmt::format("With {} per run{}, only a large change can be detected.",
                         whole_count(std::min(first, second), "sample"),
                         of_.total.samples[first < second ? kBase : kNew] > 0
                             ? ""
                             : " (estimated from the weights)");
    case few_runs:
      return fmt::format("{} and {} are too few to measure the noise between runs; use 5 per side.",
                         whole_count(first, "base run"), whole_count(second, "new run"));
    case unlike_units:
      return "A folded file's weights are in a different unit from the other inputs, so only "
             "shares are compared, not totals.";
    case kernel_left_out:
      return fmt::format(
          "{} {} only user code, but {:.1f}% of the other runs is in the kernel; record all "
          "of them with `:u` after the event's name, or none.",
          subject, has, first);
    case no_stacks:
      return fmt::format("There are no call stacks on {}, so only self time is compared.", side);
    case whole_module:
      return fmt::format("Symbols are missing on {} for {}, which {} compared as a whole.", side,
                         subject, is);
    case disturbed_total:
      return fmt::format(
          "{} is left out as an outlier: its total is {:.0f}% {} the other runs of its side.",
          subject, std::abs(first), first > 0 ? "above" : "below");
    case disturbed_share:
      return fmt::format(
          "{} is left out as an outlier: {} has {:.1f} points {} there than in the other runs of "
          "its side.",
          subject, quote_(caveat.detail), std::abs(first), first > 0 ? "more" : "less");
    case machine_speed:
      return uniform_change_text(of_.rules.event, first);
  }
  return "";
}

std::vector<std::string> ComparisonWords::caveats(bool preventing_verdict) const {
  std::vector<std::string> texts;
  for (const Caveat& each : of_.caveats) {
    if (each.prevents_verdict == preventing_verdict) texts.push_back(caveat(each));
  }
  return texts;
}

std::string ComparisonWords::totals() const {
  const Comparison::Total& total = of_.total;
  const auto on = [&](Side side) {
    return amount(total.periods[side]) +
           (total.samples[side] > 0 ? " (" + whole_count(total.samples[side], "sample") + ")" : "");
  };
  return fmt::format("{} before, {} after{}", on(kBase), on(kNew),
                     total.is_comparable ? fmt::format(", {}%{}", signed_text(total.change_percent),
                                                       noise_text(total.noise_percent))
                                         : "");
}

std::string ComparisonWords::method() const {
  const ProfileEvent& event = of_.rules.event;
  const std::string name = event.name.empty() ? "" : quote_(event.name_with_unit());
  if (!of_.runs.weights.has_several_runs())
    return name.empty() ? "" : fmt::format("The event is {}.", name);
  return fmt::format("Figures are means of {} and {}{}{}.",
                     counted(of_.total.runs[kBase], "base run"),
                     counted(of_.total.runs[kNew], "new run"), name.empty() ? "" : " of ", name);
}

std::string ComparisonWords::change(const Comparison::Function& function) const {
  const std::string detail =
      of_.is_by_share()
          ? fmt::format("from {:.2f}% to {:.2f}%", function.percent[kBase], function.percent[kNew])
          : fmt::format("from {} to {}", amount(function.period[kBase]),
                        amount(function.period[kNew]));
  const auto is_notable = [&](double part) {
    return std::abs(part) > std::abs(function.points) / 10;
  };
  const std::string moved =
      is_notable(function.inlining)
          ? fmt::format("; inlining explains {} points", signed_text(function.inlining))
      : !is_notable(function.replaced) ? ""
      : function.replaced > 0
          ? fmt::format("; it replaces a function that cost about {:.0f} points", function.replaced)
          : fmt::format("; it is replaced by a function that costs about {:.0f} points",
                        -function.replaced);
  return fmt::format("{} points{}{}, {}{}", signed_text(function.points),
                     noise_text(function.noise),
                     function.scope == kWithCallees ? " with its callees" : "", detail, moved);
}

std::string ComparisonWords::lack_of_cause() const {
  if (!of_.runs.weights.has_both_sides()) return "There is nothing to compare.";
  if (of_.verdict == Verdict::not_gated) return "No function grew beyond noise.";
  if (!of_.total.fails) return "";
  if (!of_.most_doubted) return "No function grew more than the rest.";
  return fmt::format(
      "The likeliest cause is {}, which grew by {:.2f} points, but that is not certain.",
      quote_(of_.most_doubted->name), of_.most_doubted->points);
}

std::string ComparisonWords::amount(double period) const {
  const ProfileEvent& event = of_.rules.event;
  const bool is_bytes = event.unit == "bytes";
  if ((!event.counts_nanoseconds && !is_bytes) ||
      (of_.runs.weights.has_both_sides() && !of_.total.is_comparable))
    return period >= 100 ? fmt::format("{:.0f}", period) : fmt::format("{:.4g}", period);
  return is_bytes ? size_text(period) : duration_text(period);
}

std::string remark_on(const Comparison::Function& function) {
  if (function.fails) return function.is_new ? "FAIL, new" : "FAIL";
  if (function.is_in_doubt) return "unclear";
  if (function.is_new) return "new";
  if (function.has_vanished) return "vanished";
  constexpr std::array kExplanations{"", "noise", "inlining", "uniform"};
  return kExplanations.at(static_cast<std::size_t>(function.explanation));
}

bool is_shown(const Comparison::Function& function, double least_percent) {
  return function.fails || std::ranges::max(function.percent) >= least_percent;
}

}  // namespace pipex::pipeline
