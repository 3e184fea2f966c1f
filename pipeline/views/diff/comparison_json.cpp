#include <fmt/core.h>
#include <cmath>

#include "formats/text/escape.h"
#include "pipeline/views/diff/comparison_text.h"
#include "pipeline/views/diff/comparison_words.h"

namespace pipex::pipeline {
namespace {
using formats::json_string;
using Function = Comparison::Function;

// To twelve digits of `scale`, beyond which lie rounding errors.
std::string period_text(double period, double scale) {
  const int places = scale > 0 ? 11 - static_cast<int>(std::floor(std::log10(scale))) : 0;
  std::string text = fmt::format("{:.{}f}", period, std::max(places, 0));
  if (places > 0) text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : text;
}

std::string fields_of(const Function& function) {
  const auto points = [](double value) { return std::abs(value) < 0.00005 ? 0 : value; };
  const double scale = std::ranges::max(function.period);
  return fmt::format(
      R"("name":{},"before_percent":{:.4f},"after_percent":{:.4f},"change_points":{:.4f},"new":{},"vanished":{},"exceeds_noise":{},"failed":{},)"
      R"("noise_points":{:.4f},"inlining_points":{:.4f},"before_period":{},"after_period":{},"change_period":{},)"
      R"("growth_points":{:.4f},"growth_noise_points":{:.4f},"with_callees":{})",
      json_string(function.name), function.percent[kBase], function.percent[kNew],
      points(function.share_change()), function.is_new, function.has_vanished,
      function.trend != Trend::none, function.fails, function.share_noise,
      points(function.inlining), period_text(function.period[kBase], scale),
      period_text(function.period[kNew], scale), period_text(function.period_change(), scale),
      points(function.points), function.noise, function.scope == kWithCallees);
}

void print_rows(std::span<const Function> functions, double least_percent, Output& output) {
  const char* gap = "\n";
  for (const Function& function : functions) {
    if (!is_shown(function, least_percent)) continue;
    output.write(fmt::format("{}{{{}}}", gap, fields_of(function)));
    gap = ",\n";
  }
}

template <class Texts>
void print_texts(const Texts& texts, Output& output) {
  for (const auto& text : texts)
    output.write((&text == &texts.front() ? "" : ",") + json_string(text));
}

void print_sites(std::span<const Comparison::Site> sites, Output& output) {
  for (const Comparison::Site& site : sites) {
    output.write(fmt::format("{}\n{{{},\"path\":[", &site == sites.data() ? "" : ",",
                             fields_of(site.function)));
    print_texts(site.path, output);
    output.write("]}");
  }
}

std::string total_of(const Comparison::Total& total) {
  const auto on = [&total](Side side) {
    return fmt::format(
        R"({{"period":{},"samples":{},"runs":{}}})",
        period_text(total.periods[side], total.periods[side]),
        total.samples[side] > 0 ? fmt::format("{:.0f}", total.samples[side]) : "null",
        total.runs[side]);
  };
  return fmt::format(
      R"({{"before":{},"after":{},"change_percent":{:.4f},"failed":{},"noise_percent":{:.4f},"exceeds_noise":{}}})",
      on(kBase), on(kNew), total.change_percent, total.fails, total.noise_percent,
      total.trend != Trend::none);
}
}  // namespace

void print_comparison_as_json(const Comparison& comparison, double least_percent, Output& output) {
  constexpr std::array kVerdicts{"null", R"("passed")", R"("inconclusive")", R"("failed")",
                                 R"("cannot_judge")"};
  const ComparisonWords words(comparison, [](std::string_view name) { return std::string(name); });
  output.write(fmt::format(R"({{"failed":{},"verdict":{},"runs_needed":{},"reasons":[)",
                           comparison.blocks(),
                           kVerdicts.at(static_cast<std::size_t>(comparison.verdict)),
                           comparison.verdict == Comparison::Verdict::inconclusive
                               ? std::to_string(comparison.runs_needed)
                               : "null"));
  print_texts(words.reasons(), output);
  output.write(R"(],"causes":[)");
  print_sites(comparison.causes, output);
  output.write(R"(],"improvements":[)");
  print_sites(comparison.improvements, output);
  const ProfileEvent& event = comparison.rules.event;
  const std::string unit = event.counts_nanoseconds ? "nanoseconds"
                           : event.unit.empty()     ? "count"
                                                    : event.unit;
  output.write(
      fmt::format(R"(],"shares":"{}","by_share":{},"event":{},"unit":{},"total":{},"notes":[)",
                  comparison.rules.shown_scope == kSelf ? "self" : "children",
                  comparison.is_by_share(), event.name.empty() ? "null" : json_string(event.name),
                  event.name.empty() ? "null" : json_string(unit), total_of(comparison.total)));
  std::vector<std::string> notes = comparison.rules.failed_checks;
  for (const Caveat& caveat : comparison.caveats) notes.push_back(words.caveat(caveat));
  print_texts(notes, output);
  output.write(R"(],"failed_with_callees":[)");
  print_rows(comparison.failed_with_callees, 0, output);
  output.write(R"(],"functions":[)");
  print_rows(comparison.functions, least_percent, output);
  output.write("]}\n");
}

}  // namespace pipex::pipeline
