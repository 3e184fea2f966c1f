#include "pipeline/views/diff/comparison_text.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "pipeline/views/diff/comparison_words.h"

namespace pipex::pipeline {
namespace {
using Function = Comparison::Function;

void print_text_heading(const Comparison& comparison, Output& output) {
  const auto side = [&comparison](Side which) {
    const u64 samples = comparison.totals[which].samples;
    return period_text(comparison.total_periods[which]) +
           (samples > 0 ? " (" + counted(samples, "sample") + ")" : "");
  };
  output.write(fmt::format("# Total: {} before, {} after, {:+.2f}%{}\n", side(CallTree::kBefore),
                           side(CallTree::kAfter), comparison.total_change_percent(),
                           comparison.fails_on_total() ? " FAIL" : ""));
  for (const std::string& reason : comparison.unfit_inputs)
    output.write(fmt::format("# FAIL: {}\n", formats::printable(reason)));
  for (const Comparison::Cause& cause : comparison.causes) {
    output.write(
        fmt::format("# Cause: {}: {}\n#  Path: ", formats::printable(cause.function.name),
                    formats::printable(growth_text(cause.function, comparison.rules.event))));
    for (const std::string_view& step : cause.path)
      output.write(formats::printable(step) + (&step == &cause.path.back() ? "\n" : " > "));
  }
  if (comparison.causes.empty()) output.write(fmt::format("# {}\n", lack_of_cause(comparison)));
  for (const Function& function : comparison.failed_with_callees)
    output.write(fmt::format("# FAIL: {}: {}\n", formats::printable(function.name),
                             formats::printable(growth_text(function, comparison.rules.event))));
  if (comparison.has_several_runs())
    output.write(fmt::format(
        "# Runs: {} before, {} after; figures are means, and noise explains {:.2f}% of the total\n",
        comparison.run_counts[0], comparison.run_counts[1], comparison.total_noise));
  for (const Comparison::Doubt& note : notes_on(comparison))
    output.write(fmt::format("# Note: {}\n", formats::printable(note.line())));
}

std::string json_fields_of(const Function& function) {
  return fmt::format(
      R"("name":{},"before_percent":{:.4f},"after_percent":{:.4f},"change_points":{:.4f},"new":{},"vanished":{},"exceeds_noise":{},"failed":{},)"
      R"("noise_points":{:.4f},"inlining_points":{:.4f},"before_period":{},"after_period":{},"change_period":{})",
      formats::json_string(function.name), function.percent[0], function.percent[1],
      function.change(), function.is_new(), function.has_vanished(), function.exceeds_noise,
      function.fails, function.noise, function.moved, period_text(function.period[0]),
      period_text(function.period[1]), period_text(function.period_change()));
}

void print_json_rows(std::span<const Function> functions, double least_percent, Output& output) {
  const char* gap = "\n";
  for (const Function& function : functions) {
    if (!is_shown(function, least_percent)) continue;
    output.write(fmt::format("{}{{{}}}", gap, json_fields_of(function)));
    gap = ",\n";
  }
}

template <class Texts>
void print_json_texts(const Texts& texts, Output& output) {
  for (const auto& text : texts)
    output.write((&text == &texts.front() ? "" : ",") + formats::json_string(text));
}
}  // namespace

void print_comparison_as_text(const Comparison& comparison, double least_percent, Output& output) {
  print_text_heading(comparison, output);
  output.write(fmt::format("# Shares: {}\n#\n#  Before     After   Change  Note       Function\n",
                           share_kind(comparison)));
  for (const Function& function : comparison.functions) {
    if (is_shown(function, least_percent))
      output.write(fmt::format("{:8.2f}% {:8.2f}% {:+8.2f}  {:<9}  {}\n", function.percent[0],
                               function.percent[1], function.change(), remark_on(function),
                               formats::printable(function.name)));
  }
}

void print_comparison_as_json(const Comparison& comparison, double least_percent, Output& output) {
  output.write(fmt::format(R"({{"failed":{},"causes":[)", comparison.fails()));
  for (const Comparison::Cause& cause : comparison.causes) {
    output.write(fmt::format(R"({}{}{{{},"path":[)", &cause == comparison.causes.data() ? "" : ",",
                             '\n', json_fields_of(cause.function)));
    print_json_texts(cause.path, output);
    output.write("]}");
  }
  const auto side = [&comparison](Side which) {
    const u64 samples = comparison.totals[which].samples;
    return fmt::format(
        R"({{"period":{},"samples":{},"runs":{}}})", period_text(comparison.total_periods[which]),
        samples > 0 ? std::to_string(samples) : "null", comparison.run_counts[which]);
  };
  const ProfileEvent& event = comparison.rules.event;
  output.write(fmt::format(
      R"(],"shares":"{}","event":{},"unit":{},"total":{{"before":{},"after":{},"change_percent":{:.4f},"failed":{},"noise_percent":{:.4f},"exceeds_noise":{}}},"notes":[)",
      share_kind(comparison), event.name.empty() ? "null" : formats::json_string(event.name),
      event.name.empty() ? "null"
                         : formats::json_string(event.counts_nanoseconds ? "nanoseconds"
                                                : event.unit.empty()     ? "count"
                                                                         : event.unit),
      side(CallTree::kBefore), side(CallTree::kAfter), comparison.total_change_percent(),
      comparison.fails_on_total(), comparison.total_noise, comparison.total_exceeds_noise()));
  std::vector<std::string> notes = comparison.unfit_inputs;
  std::ranges::transform(notes_on(comparison), std::back_inserter(notes), &Comparison::Doubt::line);
  print_json_texts(notes, output);
  output.write(R"(],"failed_with_callees":[)");
  print_json_rows(comparison.failed_with_callees, 0, output);
  output.write(R"(],"functions":[)");
  print_json_rows(comparison.functions, least_percent, output);
  output.write("]}\n");
}

}  // namespace pipex::pipeline
