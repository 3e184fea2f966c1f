#include <fmt/format.h>

#include "formats/text/escape.h"
#include "pipeline/views/diff/comparison_text.h"
#include "pipeline/views/diff/comparison_words.h"

namespace pipex::pipeline {
namespace {
using Function = Comparison::Function;
using Verdict = Comparison::Verdict;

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

std::string path_in_comment(std::span<const std::string_view> path) {
  constexpr std::size_t kMostSteps = 8, kLongestStep = 80;
  if (path.size() < 2) return "";
  std::vector<std::string> steps(path.size() > kMostSteps ? 1 : 0, "…");
  for (const std::string_view step : path.last(std::min(path.size(), kMostSteps)))
    steps.push_back(name_in_comment(step, kLongestStep));
  return fmt::format(" Path: {}", fmt::join(steps, " → "));
}

class Comment {
 public:
  explicit Comment(const Comparison& comparison)
      : of_(comparison),
        words_(comparison, [](std::string_view name) { return name_in_comment(name); }) {}

  std::string summary() const {
    std::vector<std::string> paragraphs;
    if (of_.verdict != Verdict::not_gated)
      paragraphs.push_back(
          fmt::format("**{}.** {}", words_.headline(), fmt::join(words_.reasons(), " ")));
    for (const Comparison::Site& cause : of_.causes)
      paragraphs.push_back(
          fmt::format("**{}:** {}.{}", &cause == of_.causes.data() ? "Cause" : "Also",
                      words_.named_change(cause.function), path_in_comment(cause.path)));
    if (of_.causes.empty() && !words_.lack_of_cause().empty())
      paragraphs.emplace_back(words_.lack_of_cause());
    std::vector<std::string> improvements;
    improvements.reserve(of_.improvements.size());
    for (const Comparison::Site& improvement : of_.improvements)
      improvements.push_back(words_.named_change(improvement.function));
    if (!improvements.empty())
      paragraphs.push_back(fmt::format("**Faster:** {}.", fmt::join(improvements, ". ")));
    paragraphs.push_back(fmt::format("Total: {}.{}{}", words_.totals(),
                                     words_.method().empty() ? "" : " ", words_.method()));
    if (const auto warnings = words_.warnings(); !warnings.empty())
      paragraphs.push_back(fmt::format("**Warning:** {}", fmt::join(warnings, " ")));
    return fmt::format("{}\n", fmt::join(paragraphs, "\n\n"));
  }

  // Failed rows, then real changes, then the rest; each by size.
  std::vector<const Function*> rows(double least_percent, bool has_all) const {
    std::vector<const Function*> rows;
    // A cause has the figure here that it has in the text.
    for (const auto* sites : {&of_.causes, &of_.improvements}) {
      for (const Comparison::Site& site : *sites) rows.push_back(&site.function);
    }
    const auto sites = std::vector(rows);
    for (const auto* functions : {&of_.failed_with_callees, &of_.functions}) {
      for (const Function& function : *functions) {
        const bool is_listed = std::ranges::any_of(sites, [&](const Function* site) {
          return site->name == function.name && (site->fails || !function.fails);
        });
        if (!is_listed && is_shown(function, least_percent) && (has_all || rank_of(&function) < 2))
          rows.push_back(&function);
      }
    }
    std::ranges::stable_sort(rows, {}, [](const Function* row) {
      return std::pair(rank_of(row), -std::round(1e6 * std::abs(row->points)));
    });
    return rows;
  }

  std::string table(std::span<const Function* const> rows, std::size_t most_rows,
                    std::size_t most_bytes) const {
    std::string text = fmt::format(
        "\n| Function ({}) | Before | After | Change (points) | Note |\n|---|---:|---:|---:|---|\n",
        of_.rules.shown_scope == kSelf ? "self" : "with callees");
    std::size_t shown = 0;
    for (; shown < std::min(rows.size(), most_rows); ++shown) {
      const std::string row = row_text(*rows[shown]);
      if (text.size() + row.size() > most_bytes) break;
      text += row;
    }
    if (shown == 0) text.clear();
    const auto failed = std::ranges::count_if(rows.subspan(shown), &Function::fails);
    if (shown < rows.size())
      text += fmt::format("\n{} left out{}; `--format text` and `json` have them all.\n",
                          counted(rows.size() - shown, "more function"),
                          failed > 0 ? fmt::format(", of which {} failed", failed) : "");
    return text;
  }

 private:
  static int rank_of(const Function* function) {
    return function->fails ? 0 : function->trend != Trend::none || function->is_in_doubt ? 1 : 2;
  }
  std::string row_text(const Function& function) const {
    const auto on = [&](Side side) {
      return of_.is_by_share() ? fmt::format("{:.2f}%", function.percent[side])
                               : words_.amount(function.period[side]);
    };
    return fmt::format("| {}{} | {} | {} | {}{} | {} |\n", name_in_comment(function.name),
                       function.scope == of_.rules.shown_scope ? ""
                       : function.scope == kSelf               ? " itself"
                                                               : " with its callees",
                       on(kBase), on(kNew), signed_text(function.points),
                       function.noise >= 0.005 ? fmt::format(" ±{:.2f}", function.noise) : "",
                       remark_on(function));
  }

  const Comparison& of_;
  ComparisonWords words_;
};
}  // namespace

void print_comparison_as_markdown(const Comparison& comparison, double least_percent,
                                  std::optional<std::size_t> most_rows, Output& output) {
  constexpr std::size_t kUsualRows = 20, kRoomForRemark = 200;
  const Comment comment(comparison);
  const std::string summary = comment.summary();
  output.write(summary);
  const bool has_all = most_rows || comparison.verdict == Verdict::not_gated;
  if (has_all || comparison.verdict == Verdict::failed)
    output.write(comment.table(
        comment.rows(least_percent, has_all), most_rows.value_or(kUsualRows),
        kMostCommentBytes - std::min(kMostCommentBytes, summary.size() + kRoomForRemark)));
}

}  // namespace pipex::pipeline
