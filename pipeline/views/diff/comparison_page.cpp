#include <fmt/core.h>
#include <algorithm>
#include <map>

#include "formats/text/short_name.h"
#include "pipeline/views/diff/compared_tree.h"
#include "pipeline/views/diff/comparison_picture.h"
#include "pipeline/views/diff/comparison_words.h"
#include "pipeline/views/page/page.h"

namespace pipex::pipeline {

namespace {
using Stack = MatchedRuns::Stack;

std::vector<std::string> findings_of(const Comparison& comparison) {
  constexpr std::size_t kMostCauses = 3, kMostNotes = 3, kLongestName = 200;
  const auto name_of = [](std::string_view name) {
    return formats::short_name(name).substr(0, kLongestName);
  };
  std::vector<std::string> lines;
  if (comparison.fails() || comparison.rules.most_points || comparison.rules.most_total_percent)
    lines.emplace_back(comparison.fails() ? "The gate failed." : "The gate passed.");
  if (!comparison.unfit_inputs.empty()) lines[0] += ' ' + comparison.unfit_inputs[0] + '.';
  if (comparison.total_noise > 0)
    lines.push_back(
        fmt::format("The total changed by {:+.2f}%, where noise explains up to {:.2f}%.",
                    comparison.total_change_percent(), comparison.total_noise));
  if (comparison.causes.empty()) lines.emplace_back(lack_of_cause(comparison));
  for (const Comparison::Cause& cause :
       std::span(comparison.causes).first(std::min(comparison.causes.size(), kMostCauses)))
    lines.push_back(fmt::format("Cause: {}: {}.", name_of(cause.function.name),
                                growth_text(cause.function, comparison.rules.event)));
  if (comparison.has_several_runs())
    lines.push_back(fmt::format("Figures are means of {} and {}.",
                                counted(comparison.run_counts[0], "base run"),
                                counted(comparison.run_counts[1], "new run")));
  const auto doubts = notes_on(comparison);
  for (const Comparison::Doubt& doubt :
       std::span(doubts).first(std::min(doubts.size(), kMostNotes)))
    lines.push_back(fmt::format("Note: {}{}.", name_of(doubt.function), doubt.text));
  return lines;
}

// The heaviest first, and none if there is only one.
std::vector<std::string_view> commands_of(const MatchedRuns& runs) {
  constexpr std::size_t kMostCommands = 12;
  std::map<std::string_view, double> percents;
  runs.for_each([&percents](const Stack& stack) {
    if (!stack.command.empty()) percents[stack.command] += stack.percent;
  });
  std::vector<std::string_view> commands;
  commands.reserve(percents.size());
  for (const auto& [command, percent] : percents) commands.push_back(command);
  std::ranges::stable_sort(commands, std::greater<>(),
                           [&percents](std::string_view command) { return percents[command]; });
  commands.resize(commands.size() < 2 ? 0 : std::min(commands.size(), kMostCommands));
  return commands;
}

// From the runs, since the tree may have been cut.
FunctionTable functions_of(const MatchedRuns& runs, const ComparedTree::Options& options) {
  std::vector<FunctionTable::Row> rows(runs.size());
  SeenInStack seen(runs.size());
  runs.for_each([&](const Stack& stack) {
    if (stack.functions.empty() || (options.is_wanted && !options.is_wanted(stack))) return;
    const Weight weight = ComparedTree::weight_of(stack, options);
    rows[stack.functions.back()].self[stack.side] += weight;
    seen.next_stack();
    for (const u32 function : stack.functions) {
      if (seen.is_first(function)) rows[function].total[stack.side] += weight;
    }
  });
  FunctionTable table;
  for (u32 function = 1; function < rows.size(); ++function) {
    if (rows[function].total[0].period + rows[function].total[1].period > 0)
      table.of(runs.name(function)) = rows[function];
  }
  return table;
}

bool add_view(Page& page, const ComparisonToDraw& source, std::string_view command, u64 bytes) {
  // Fewer digits than a picture has, and half its room, since the page makes tables of the tree.
  ComparedTree::Options options{.most_bytes = source.budget.share(shares::kDrawnStacks) / 2,
                                .periods_per_percent = 1e7,
                                .keeps_vanished = true};
  if (!command.empty())
    options.is_wanted = [command](const Stack& stack) { return stack.command == command; };
  const ComparedTree compared(source.runs, options);
  const auto worth_on = [&](Side side) {
    return static_cast<double>(source.comparison.total_periods[side]) / 100 /
           options.periods_per_percent;
  };
  page.add({command.empty() ? Page::View::Kind::all : Page::View::Kind::command,
            std::string(command),
            compared.tree,
            functions_of(source.runs, options),
            {worth_on(CallTree::kBefore), worth_on(CallTree::kAfter)}},
           bytes);
  return compared.is_whole;
}
}  // namespace

bool write_comparison_page(const ComparisonToDraw& source, Output& output) {
  const Comparison& comparison = source.comparison;
  ProfileEvent event = comparison.rules.event;
  event.decimals = 0;  // The totals have their fractions.
  Page page(
      {.title = source.presentation.title.empty() ? "What changed" : source.presentation.title,
       .event = event,
       .command_lines = source.command_lines,
       .notes = findings_of(comparison),
       .is_comparison = true,
       .starts_inverted = source.presentation.is_reversed});
  const std::vector<std::string_view> commands = commands_of(source.runs);
  const u64 command_bytes = commands.empty() ? 0 : Page::kViewBytes / 3;
  bool is_whole = add_view(page, source, "", Page::kViewBytes - command_bytes);
  for (const std::string_view command : commands)
    is_whole &= add_view(page, source, command, command_bytes / commands.size());
  for (const Comparison::Function& function : comparison.failed_with_callees)
    page.add_remark(function.name, "FAIL with callees");
  for (const Comparison::Function& function : comparison.functions)
    page.add_remark(function.name, remark_on(function));
  page.write(output);
  return is_whole;
}

}  // namespace pipex::pipeline
