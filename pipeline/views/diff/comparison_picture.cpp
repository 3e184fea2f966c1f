#include "pipeline/views/diff/comparison_picture.h"

#include <fmt/format.h>
#include <map>

#include "pipeline/compare/compared_tree.h"
#include "pipeline/views/diff/comparison_words.h"
#include "pipeline/views/export/flame_graph.h"

namespace pipex::pipeline {
namespace {
// Red for an increase and blue for a decrease, at full strength from ten percentage points.
std::string colour_of_change(Trend trend, double points) {
  if (trend == Trend::none) return "rgb(228,228,228)";
  const auto pale = static_cast<int>(215 - 135 * std::sqrt(std::min(1.0, std::abs(points) / 10)));
  return trend == Trend::rose ? fmt::format("rgb(245,{0},{0})", pale)
                              : fmt::format("rgb({0},{1},245)", pale, pale + 30);
}

class ChangePainter {
 public:
  ChangePainter(const Comparison& comparison, const ComparisonWords& words,
                double periods_per_point)
      : of_(comparison), words_(words), periods_per_point_(periods_per_point) {
    for (u32 function = 1; function < comparison.runs.size(); ++function) {
      const auto [self, with_callees] = comparison.trends[function];
      if (self != Trend::none || with_callees != Trend::none)
        trends_[comparison.runs.name(function)] = with_callees != Trend::none ? with_callees : self;
    }
  }

  FlameGraph::Look operator()(const FlameGraph::Frame& frame) {
    const std::array points{static_cast<double>(frame.total[kBase].period) / periods_per_point_,
                            static_cast<double>(frame.total[kNew].period) / periods_per_point_};
    const auto own = trends_.find(frame.name);
    path_.resize(frame.depth);
    path_.push_back(
        frame.depth == 0
            ? Trend::none
            : of_.path_noise.trend_of(points, own != trends_.end() ? own->second : path_.back()));

    const double samples = static_cast<double>(frame.total[kNew].samples) /
                           static_cast<double>(std::max<std::size_t>(of_.total.runs[kNew], 1));
    const std::string count =
        of_.total.samples[kNew] > 0
            ? fmt::format("{:.{}f} samples, ", samples,
                          samples < 10 && samples != std::round(samples) ? 1 : 0)
            : "";
    return {fmt::format("{}{}, {:.2f}%, {} points", count,
                        words_.amount(of_.runs.weights.period_of(points[kNew], kNew)),
                        frame.percent, signed_text(points[kNew] - points[kBase])),
            colour_of_change(path_.back(), points[kNew] - points[kBase])};
  }

 private:
  const Comparison& of_;
  const ComparisonWords& words_;
  double periods_per_point_;
  std::map<std::string_view, Trend> trends_;
  std::vector<Trend> path_;  // Of the frame's callers.
};

std::vector<std::string> notes_of(const Comparison& comparison, const ComparisonWords& words) {
  std::vector<std::string> notes;
  for (const auto& [label, sites] :
       {std::pair("Cause", &comparison.causes), {"Faster", &comparison.improvements}}) {
    for (const Comparison::Site& site : *sites)
      notes.push_back(fmt::format("{}: {}.", label, words.named_change(site.function)));
  }
  notes.push_back(fmt::format("Total: {}. {}", words.totals(), words.method()));
  for (const std::string& warning : words.warnings()) notes.push_back("Warning: " + warning);
  notes.emplace_back(
      "Widths show the new profile. Red frames grew beyond noise, and blue ones shrank.");
  return notes;
}
}  // namespace

bool draw_comparison(const ComparisonToDraw& source, Output& output) {
  constexpr std::array kTitleColours{"#111", "#1a7f37", "#8a5d00", "#b3261e",
                                     "#8250df"};  // By verdict.
  const Comparison& comparison = source.comparison;
  // When reversed, a path that only the base has may share a prefix with a new path, so keep it.
  const ComparedTree::Options options{.most_bytes = source.budget.quota(quotas::kDrawnStacks),
                                      .keeps_vanished = source.presentation.is_reversed};
  const ComparedTree compared(comparison.runs, options);
  const ComparisonWords words(comparison, brief_name);
  std::vector<std::string> notes = notes_of(comparison, words);
  const bool has_title = !source.presentation.title.empty();
  if (!words.headline().empty())
    notes.insert(notes.begin(),
                 fmt::format("{}{}", has_title ? std::string(words.headline()) + ". " : "",
                             fmt::join(words.reasons(), " ")));
  draw_flame_graph(
      {.tree = compared.tree,
       .title = std::string(words.headline().empty() ? "What changed" : words.headline()),
       .paint = ChangePainter(comparison, words, options.periods_per_point),
       .notes = std::move(notes),
       .title_colour = kTitleColours.at(static_cast<std::size_t>(comparison.verdict))},
      source.presentation, source.budget, output);
  return compared.is_whole;
}

}  // namespace pipex::pipeline
