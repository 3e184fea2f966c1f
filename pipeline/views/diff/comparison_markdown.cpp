#include <fmt/core.h>

#include "formats/text/escape.h"
#include "pipeline/views/diff/comparison_text.h"
#include "pipeline/views/diff/comparison_words.h"

namespace pipex::pipeline {
namespace {
using Function = Comparison::Function;

// GitHub takes 65,536 characters, which leaves a job room for words of its own.
constexpr std::size_t kMostCommentBytes = 60'000;

// A long name keeps its end too, which is where C++ has the function.
std::string name_in_comment(std::string_view name, std::size_t most_characters = 200) {
  const std::string text = formats::printable(name);
  const std::size_t count = formats::character_count(text);
  if (count <= most_characters) return formats::markdown_text(text);
  const std::size_t end = formats::first_characters(text, count - most_characters / 2).size();
  return formats::markdown_text(
      fmt::format("{}…{}", formats::first_characters(text, most_characters / 2), text.substr(end)));
}

// The names of events and units come from the input too.
ProfileEvent event_in_comment(ProfileEvent event) {
  if (!event.unit.empty() && event.unit != "bytes") event.unit = "units";
  return event;
}

std::string verdict_of(const Comparison& comparison, const ProfileEvent& event) {
  const bool is_gated = comparison.rules.most_points || comparison.rules.most_total_percent;
  const bool fails = comparison.fails();
  std::string text = fails ? "**Failed.** " : is_gated ? "**Passed.** " : "";
  if (const auto& unfit = comparison.unfit_inputs; !unfit.empty())
    text += name_in_comment(unfit[0]) +
            (unfit.size() > 1 ? fmt::format(", and {} more. ", unfit.size() - 1) : ". ");
  const double change = comparison.total_change_percent();
  constexpr double kLeastNews = 1;
  if (comparison.fails_on_total()) {
    text += fmt::format("**The total rose by {:.1f}%,** over the limit of {}%. ", change,
                        *comparison.rules.most_total_percent);
  } else if (comparison.total_exceeds_noise() && std::abs(change) >= kLeastNews) {
    text +=
        fmt::format("**{}he total {} by {:.1f}%,** which is more than {}noise. ",
                    is_gated && !fails && change > 0 ? "But t" : "T", change > 0 ? "rose" : "fell",
                    std::abs(change), comparison.has_several_runs() ? "" : "sampling ");
  }
  const auto side = [&](Side which) {
    const u64 samples = comparison.totals[which].samples;
    return amount_text(static_cast<double>(comparison.total_periods[which]), event) +
           (samples > 0 ? " (" + counted(samples, "sample") + ")" : "");
  };
  text += fmt::format("Total: {} before, {} after, {:+.2f}%", side(CallTree::kBefore),
                      side(CallTree::kAfter), change);
  if (comparison.total_noise > 0) text += fmt::format(" (±{:.2f})", comparison.total_noise);
  return text + "\n\n";
}

std::string causes_of(const Comparison& comparison, const ProfileEvent& event) {
  constexpr std::size_t kMostCauses = 3, kMostSteps = 8, kLongestStep = 80;
  if (comparison.causes.empty()) return fmt::format("{}\n\n", lack_of_cause(comparison));
  std::string text;
  for (const Comparison::Cause& cause :
       std::span(comparison.causes).first(std::min(comparison.causes.size(), kMostCauses))) {
    text += fmt::format("**{}:** {}: {}.", text.empty() ? "Cause" : "Also",
                        name_in_comment(cause.function.name), growth_text(cause.function, event));
    const auto path = std::span(cause.path).last(std::min(cause.path.size(), kMostSteps));
    for (const std::string_view& step : path.first(path.size() > 1 ? path.size() : 0))
      text += (&step != path.data()              ? " → "
               : path.size() < cause.path.size() ? " Path: … → "
                                                 : " Path: ") +
              name_in_comment(step, kLongestStep);
    text += "\n\n";
  }
  if (comparison.causes.size() > kMostCauses)
    text += fmt::format("Left out: {}.\n\n",
                        counted(comparison.causes.size() - kMostCauses, "smaller cause"));
  return text;
}

std::string footer_of(const Comparison& comparison) {
  const ProfileEvent& event = comparison.rules.event;
  std::string text;
  if (!event.name.empty())
    text +=
        fmt::format("The event is {}. ",
                    name_in_comment(event.name + (event.unit.empty() ? "" : " in " + event.unit)));
  if (comparison.has_several_runs())
    text += fmt::format("Figures are means of {} and {}. ",
                        counted(comparison.run_counts[0], "base run"),
                        counted(comparison.run_counts[1], "new run"));
  if (comparison.total_noise > 0) text += "± is how far noise could move a figure. ";
  for (const Comparison::Doubt& note : notes_on(comparison))
    text += fmt::format("Note: {}{}. ", note.function.empty() ? "" : name_in_comment(note.function),
                        note.text);
  return text.empty() ? "" : '\n' + text.substr(0, text.size() - 1) + '\n';
}

struct CommentRow {
  const Function* function;
  bool counts_callees = false;

  // Failed rows, then real changes, then the rest; each by size.
  int rank() const {
    const bool is_real =
        function->exceeds_noise && std::abs(function->moved) <= std::abs(function->change()) / 2;
    return function->fails ? 0 : is_real ? 1 : 2;
  }
  std::string text(const ProfileEvent& event) const {
    return fmt::format("| {}{} | {:.2f}% | {:.2f}% | {:+.2f}{} | {} | {} |\n",
                       name_in_comment(function->name), counts_callees ? " with its callees" : "",
                       function->percent[0], function->percent[1], function->change(),
                       function->noise > 0 ? fmt::format(" ±{:.2f}", function->noise) : "",
                       remark_on(*function), change_text(function->period_change(), event));
  }
};
}  // namespace

void print_comparison_as_markdown(const Comparison& comparison, double least_percent,
                                  Output& output, std::size_t most_rows) {
  constexpr std::size_t kRoomForRemark = 200;
  const ProfileEvent event = event_in_comment(comparison.rules.event);
  std::vector<CommentRow> rows;
  rows.reserve(comparison.failed_with_callees.size() + comparison.functions.size());
  for (const Function& function : comparison.failed_with_callees) rows.push_back({&function, true});
  for (const Function& function : comparison.functions) {
    if (is_shown(function, least_percent)) rows.push_back({&function});
  }
  std::ranges::stable_sort(rows, {}, [](const CommentRow& row) {
    return std::pair(row.rank(), row.function->fails ? -row.function->change() : 0);
  });

  std::string text = verdict_of(comparison, event) + causes_of(comparison, event);
  const std::string footer = footer_of(comparison);
  if (most_rows > 0)
    text += fmt::format(
        "| Function ({} share) | Before | After | Change (points) | Note | Change ({}) "
        "|\n|---|---:|---:|---:|---|---:|\n",
        share_kind(comparison), event.counts_nanoseconds ? "time" : "weight");
  std::size_t shown = 0;
  for (; shown < std::min(rows.size(), most_rows); ++shown) {
    const std::string row = rows[shown].text(event);
    if (text.size() + row.size() + kRoomForRemark + footer.size() > kMostCommentBytes) break;
    text += row;
  }
  const std::size_t left_out =
      comparison.functions.size() + comparison.failed_with_callees.size() - shown;
  const auto failed = std::ranges::count(std::span(rows).subspan(shown), 0, &CommentRow::rank);
  if (left_out > 0)
    text += fmt::format("\n{} left out{}; `--format text` and `json` have them all.\n",
                        counted(left_out, "more function"),
                        failed > 0 ? fmt::format(", of which {} failed", failed) : "");
  output.write(text + footer);
}

}  // namespace pipex::pipeline
