#include <fmt/core.h>
#include <cmath>

#include "formats/text/json_writer.h"
#include "pipeline/views/diff/comparison_text.h"
#include "pipeline/views/diff/comparison_words.h"

namespace pipex::pipeline {
namespace {
using formats::JsonWriter;
using formats::RawJson;
using Function = Comparison::Function;

// To twelve digits of `scale`, beyond which lie rounding errors.
std::string period_text(double period, double scale) {
  const int places = scale > 0 ? 11 - static_cast<int>(std::floor(std::log10(scale))) : 0;
  std::string text = fmt::format("{:.{}f}", period, std::max(places, 0));
  if (places > 0) text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : text;
}

void write_percent(JsonWriter& json, std::string_view name, double percent) {
  json.field(name, RawJson{fmt::format("{:.4f}", percent)});
}

void write_fields(JsonWriter& json, const Function& function) {
  const auto write_points = [&json](std::string_view name, double points) {
    write_percent(json, name, std::abs(points) < 0.00005 ? 0 : points);
  };
  const auto write_period = [&](std::string_view name, double period) {
    json.field(name, RawJson{period_text(period, std::ranges::max(function.period))});
  };
  json.field("name", function.name);
  write_percent(json, "before_percent", function.percent[kBase]);
  write_percent(json, "after_percent", function.percent[kNew]);
  write_points("change_points", function.share_change());
  json.field("new", function.is_new).field("vanished", function.has_vanished);
  json.field("exceeds_noise", function.trend != Trend::none).field("failed", function.fails);
  write_percent(json, "noise_points", function.share_noise);
  write_points("inlining_points", function.inlining);
  write_period("before_period", function.period[kBase]);
  write_period("after_period", function.period[kNew]);
  write_period("change_period", function.period_change());
  write_points("growth_points", function.points);
  write_percent(json, "growth_noise_points", function.noise);
  json.field("with_callees", function.scope == kWithCallees);
}

void write_rows(JsonWriter& json, std::span<const Function> functions, double least_percent,
                Output& output) {
  json.begin_array();
  for (const Function& function : functions) {
    if (!is_shown(function, least_percent)) continue;
    write_fields(json.break_line().begin_object(), function);
    output.write(json.end_object().take());
  }
  json.end_array();
}

void write_sites(JsonWriter& json, std::span<const Comparison::Site> sites) {
  json.begin_array();
  for (const Comparison::Site& site : sites) {
    write_fields(json.break_line().begin_object(), site.function);
    json.key("path").list(site.path).end_object();
  }
  json.end_array();
}

void write_total(JsonWriter& json, const Comparison::Total& total) {
  json.begin_object();
  for (const Side side : {kBase, kNew}) {
    json.key(side == kBase ? "before" : "after").begin_object();
    json.field("period", RawJson{period_text(total.periods[side], total.periods[side])});
    json.field(
        "samples",
        RawJson{total.samples[side] > 0 ? fmt::format("{:.0f}", total.samples[side]) : "null"});
    json.field("runs", total.runs[side]).end_object();
  }
  write_percent(json, "change_percent", total.change_percent);
  json.field("failed", total.fails);
  write_percent(json, "noise_percent", total.noise_percent);
  json.field("exceeds_noise", total.trend != Trend::none).end_object();
}
}  // namespace

void print_comparison_as_json(const Comparison& comparison, double least_percent, Output& output) {
  constexpr std::array kVerdicts{"", "passed", "inconclusive", "failed", "cannot_judge"};
  const ComparisonWords words(comparison, [](std::string_view name) { return std::string(name); });
  const ProfileEvent& event = comparison.rules.event;
  const std::string unit = event.counts_nanoseconds ? "nanoseconds"
                           : event.unit.empty()     ? "count"
                                                    : event.unit;
  std::vector<std::string> notes = comparison.rules.failed_checks;
  for (const Caveat& caveat : comparison.caveats) notes.push_back(words.caveat(caveat));

  JsonWriter json;
  const auto field_or_null = [&json](std::string_view name, bool is_known, const auto& value) {
    is_known ? json.field(name, value) : json.field(name, nullptr);
  };
  const auto verdict = static_cast<std::size_t>(comparison.verdict);
  json.begin_object().field("failed", comparison.blocks());
  field_or_null("verdict", verdict != 0, kVerdicts.at(verdict));
  field_or_null(
      "runs_needed",
      comparison.verdict == Comparison::Verdict::inconclusive && !comparison.may_be_machine(),
      comparison.runs_needed);
  json.key("reasons").list(words.reasons());
  write_sites(json.key("causes"), comparison.causes);
  write_sites(json.key("improvements"), comparison.improvements);
  json.field("shares", comparison.rules.shown_scope == kSelf ? "self" : "children");
  json.field("by_share", comparison.is_by_share());
  field_or_null("event", !event.name.empty(), event.name);
  field_or_null("unit", !event.name.empty(), unit);
  write_total(json.key("total"), comparison.total);
  json.key("notes").list(notes);
  write_rows(json.key("failed_with_callees"), comparison.failed_with_callees, 0, output);
  write_rows(json.key("functions"), comparison.functions, least_percent, output);
  output.write(json.end_object().take() + '\n');
}

}  // namespace pipex::pipeline
