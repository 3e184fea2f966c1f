#include "pipeline/views/diff/comparison_words.h"

#include <fmt/core.h>

namespace pipex::pipeline {

std::string period_text(long double period) {
  if (period == std::round(period) || period > 1e12L) return fmt::format("{:.0f}", period);
  return fmt::format("{:.12g}", static_cast<double>(period));
}

std::string amount_text(double period, const ProfileEvent& event) {
  const bool is_bytes = event.unit == "bytes";
  if (!event.counts_nanoseconds && !is_bytes) {
    const std::string number =
        period >= 100 ? period_text(std::round(period)) : fmt::format("{:.4g}", period);
    return event.name.empty() || event.is_unnamed()
               ? number
               : number + ' ' + (event.unit.empty() ? "events" : event.unit);
  }
  constexpr std::array<std::array<const char*, 4>, 2> kUnits{
      {{"ns", "µs", "ms", "s"}, {"B", "KiB", "MiB", "GiB"}}};
  const double step = is_bytes ? 1024 : 1000;
  std::size_t unit = 0;
  for (; unit < 3 && period >= step; ++unit) period /= step;
  return fmt::format("{:.{}f} {}", period,
                     unit == 0 || period >= 100 ? 0
                     : period >= 10             ? 1
                                                : 2,
                     kUnits[is_bytes ? 1 : 0][unit]);
}

std::string change_text(double period, const ProfileEvent& event) {
  return (period < 0 ? '-' : '+') + amount_text(std::abs(period), event);
}

std::string remark_on(const Comparison::Function& function) {
  if (function.fails && function.is_partly_moved()) return "FAIL, partly inlining";
  if (function.fails) return function.is_new() ? "FAIL, new" : "FAIL";
  if (std::abs(function.moved) > std::abs(function.change()) / 2) return "inlining";
  if (function.is_new()) return "new";
  if (function.has_vanished()) return "vanished";
  return !function.exceeds_noise && std::abs(function.change()) > 1e-9 ? "noise" : "";
}

std::string growth_text(const Comparison::Function& function, const ProfileEvent& event) {
  return fmt::format(
      "{:+.2f} points{} with its callees, from {:.2f}% to {:.2f}%, and {}{}", function.change(),
      function.noise > 0 ? fmt::format(" (±{:.2f})", function.noise) : "", function.percent[0],
      function.percent[1], change_text(function.period_change(), event),
      event.name.empty() || event.is_unnamed() ? " in weight" : "");
}

std::string_view lack_of_cause(const Comparison& comparison) {
  if (comparison.run_counts[0] == 0 || comparison.run_counts[1] == 0)
    return "There is nothing to compare.";
  return comparison.fails_on_shares() ? "No function grew: shares rose because others shrank."
                                      : "Nothing grew beyond noise.";
}

std::vector<Comparison::Doubt> notes_on(const Comparison& comparison) {
  const bool is_gated = comparison.rules.most_points || comparison.rules.most_total_percent;
  std::vector<Comparison::Doubt> notes = comparison.doubts;
  if (is_gated && !comparison.has_several_runs())
    notes.push_back({{},
                     "one run a side is too few to tell a change from the noise between runs; give "
                     "--base and --new several"});
  return notes;
}

bool is_shown(const Comparison::Function& function, double least_percent) {
  return function.fails || std::max(function.percent[0], function.percent[1]) >= least_percent;
}

const char* share_kind(const Comparison& comparison) {
  return comparison.rules.children ? "children" : "self";
}

}  // namespace pipex::pipeline
