#include "pipeline/views/diff/comparison_text.h"

#include <fmt/format.h>

#include "formats/text/escape.h"
#include "pipeline/views/diff/comparison_words.h"

namespace pipex::pipeline {
namespace {
using formats::printable;

void print_heading(const Comparison& comparison, Output& output) {
  const ComparisonWords words(comparison, printable);
  const auto print_line = [&output](std::string_view label, std::string_view text) {
    if (!text.empty()) output.write(fmt::format("# {}{}\n", label, text));
  };
  const auto print_site = [&](std::string_view label, const Comparison::Site& site) {
    print_line(label, words.named_change(site.function) + (site.function.fails ? " FAIL" : ""));
    print_line(" Path: ", printable(fmt::format("{}", fmt::join(site.path, " > "))));
  };
  print_line(std::string(words.headline()) + ". ",
             fmt::format("{}", fmt::join(words.reasons(), " ")));
  print_line("Total: ", words.totals() + (comparison.total.fails ? " FAIL" : ""));
  for (const Comparison::Site& cause : comparison.causes) print_site("Cause: ", cause);
  if (comparison.causes.empty()) print_line("", words.lack_of_cause());
  for (const Comparison::Function& function : comparison.failed_with_callees) {
    if (std::ranges::none_of(comparison.causes, [&](const auto& cause) {
          return cause.function.name == function.name;
        }))
      print_line("FAIL: ", words.named_change(function));
  }
  for (const Comparison::Site& improvement : comparison.improvements)
    print_site("Faster: ", improvement);
  for (const std::string& warning : words.warnings()) print_line("Warning: ", warning);
  if (comparison.runs.weights.has_several_runs()) print_line("", words.method());
}
}  // namespace

void print_comparison_as_text(const Comparison& comparison, double least_percent, Output& output) {
  print_heading(comparison, output);
  // By share, a function's cost is its share, and needs no column of its own.
  const bool has_costs = !comparison.is_by_share();
  output.write(
      fmt::format("#\n# {:-^26}{}\n#  Before     After   Change{}  Note       Function\n",
                  comparison.rules.shown_scope == kSelf ? " Self share " : " Share with callees ",
                  has_costs ? "     Cost" : "", has_costs ? " (points)" : ""));
  for (const Comparison::Function& function : comparison.functions) {
    if (is_shown(function, least_percent))
      output.write(fmt::format("{:8.2f}% {:8.2f}% {:>8}{}  {:<9}  {}\n", function.percent[kBase],
                               function.percent[kNew], signed_text(function.share_change()),
                               has_costs ? fmt::format(" {:>8}", signed_text(function.points)) : "",
                               remark_on(function), printable(function.name)));
  }
}

}  // namespace pipex::pipeline
