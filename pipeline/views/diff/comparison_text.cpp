#include "pipeline/views/diff/comparison_text.h"

#include <fmt/core.h>

#include <ranges>

#include "formats/text/escape.h"

namespace pipex::pipeline {
namespace {
using Function = Comparison::Function;

auto shown_functions(const Comparison& comparison, double least_percent) {
  return comparison.functions | std::views::filter([least_percent](const Function& function) {
           return function.fails ||
                  std::max(function.percent[0], function.percent[1]) >= least_percent;
         });
}

std::string remark_on(const Function& function) {
  const std::string presence = function.is_new()         ? "new"
                               : function.has_vanished() ? "vanished"
                                                         : "";
  if (function.fails) return presence.empty() ? "FAIL" : "FAIL, new";
  return presence.empty() && !function.exceeds_noise && function.change() != 0 ? "noise" : presence;
}

std::string totals_line(const Comparison& comparison) {
  const auto side = [](const Weight& total) {
    return total.samples > 0
               ? fmt::format("{} ({})", total.period, counted(total.samples, "sample"))
               : std::to_string(total.period);
  };
  return fmt::format("Total: {} before, {} after, {:+.2f}%{}", side(comparison.totals[0]),
                     side(comparison.totals[1]), comparison.total_change_percent(),
                     comparison.fails_on_total() ? " FAIL" : "");
}

const char* share_kind(const Comparison& comparison) {
  return comparison.rules.children ? "children" : "self";
}
bool has_gates(const Comparison& comparison) {
  return comparison.rules.most_points || comparison.rules.most_total_percent;
}
}  // namespace

void print_comparison_as_text(const Comparison& comparison, double least_percent, Output& output) {
  output.write(
      fmt::format("# {}\n# Shares: {}\n#\n#  Before     After   Change  Note       Function\n",
                  totals_line(comparison), share_kind(comparison)));
  for (const Function& function : shown_functions(comparison, least_percent)) {
    output.write(fmt::format("{:8.2f}% {:8.2f}% {:+8.2f}  {:<9}  {}\n", function.percent[0],
                             function.percent[1], function.change(), remark_on(function),
                             formats::printable(function.name)));
  }
}

void print_comparison_as_markdown(const Comparison& comparison, double least_percent,
                                  Output& output) {
  if (has_gates(comparison))
    output.write(comparison.failures().empty() ? "**Passed.** " : "**Failed.** ");
  output.write(
      fmt::format("{}\n\n| Function ({} share) | Before | After | Change (points) | Note "
                  "|\n|---|---:|---:|---:|---|\n",
                  totals_line(comparison), share_kind(comparison)));
  for (const Function& function : shown_functions(comparison, least_percent)) {
    output.write(fmt::format("| {} | {:.2f}% | {:.2f}% | {:+.2f} | {} |\n",
                             formats::markdown_text(function.name), function.percent[0],
                             function.percent[1], function.change(), remark_on(function)));
  }
}

void print_comparison_as_json(const Comparison& comparison, double least_percent, Output& output) {
  const auto side = [](const Weight& total) {
    return fmt::format(R"({{"period":{},"samples":{}}})", total.period,
                       total.samples > 0 ? std::to_string(total.samples) : "null");
  };
  output.write(fmt::format(
      R"({{"failed":{},"shares":"{}","total":{{"before":{},"after":{},"change_percent":{:.4f},"failed":{}}},"functions":[)",
      !comparison.failures().empty(), share_kind(comparison), side(comparison.totals[0]),
      side(comparison.totals[1]), comparison.total_change_percent(), comparison.fails_on_total()));
  const char* gap = "\n";
  for (const Function& function : shown_functions(comparison, least_percent)) {
    output.write(fmt::format(
        R"({}{{"name":{},"before_percent":{:.4f},"after_percent":{:.4f},"change_points":{:.4f},"new":{},"vanished":{},"exceeds_noise":{},"failed":{}}})",
        gap, formats::json_string(function.name), function.percent[0], function.percent[1],
        function.change(), function.is_new(), function.has_vanished(), function.exceeds_noise,
        function.fails));
    gap = ",\n";
  }
  output.write("]}\n");
}
}  // namespace pipex::pipeline
