#include <map>

#include "pipeline/compare/compared_tree.h"
#include "pipeline/tables/heaviest.h"
#include "pipeline/views/diff/comparison_picture.h"
#include "pipeline/views/diff/comparison_words.h"
#include "pipeline/views/page/page.h"

namespace pipex::pipeline {

namespace {
using Stack = MatchedRuns::Stack;

void write_findings(const Comparison& comparison, const ComparisonWords& words, const Page& page,
                    formats::JsonWriter& json) {
  const RunWeights& weights = comparison.runs.weights;
  json.begin_object().field("headline", words.headline()).key("reasons").list(words.reasons());
  json.key("warnings").list(words.warnings()).field("totals", words.totals());
  json.field("isByShare", comparison.is_by_share()).key("periodsPerPoint");
  json.list(std::array{weights.period_of(1, kBase), weights.period_of(1, kNew)});
  json.key("machineFactor").list(comparison.path_noise.machine_factor);
  json.key("variancePerPoint").list(comparison.path_noise.variance_per_point);
  json.field("score", Comparison::PathNoise::kScore).key("links").begin_array();
  for (const auto* sites : {&comparison.causes, &comparison.improvements}) {
    for (const Comparison::Site& site : *sites) {
      json.begin_object().field("isCause", sites == &comparison.causes);
      json.field("name", brief_name(site.function.name))
          .field("change", words.change(site.function));
      json.key("path").begin_array();
      for (const std::string_view step : site.path)
        json.value(page.find_function(step).value_or(StackSeries::kSmall));
      json.end_array().end_object();
    }
  }
  json.end_array().end_object();
}

// The heaviest first, and none if there is only one.
std::vector<std::string_view> commands_of(const MatchedRuns& runs) {
  constexpr std::size_t kMostCommands = 12;
  std::map<std::string_view, double> points;
  runs.for_each([&points](const Stack& stack) {
    if (!stack.command.empty()) points[stack.command] += stack.points;
  });
  if (points.size() < 2) return {};
  return heaviest_keys(points, kMostCommands);
}

// From the runs, since the tree may have been cut.
FunctionTable functions_of(const MatchedRuns& runs, const ComparedTree::Options& options) {
  FunctionTotals<FunctionTable::Sides> totals;
  runs.for_each([&](const Stack& stack) {
    if (options.is_wanted && !options.is_wanted(stack)) return;
    FunctionTable::Sides weights{};
    weights[stack.side] = ComparedTree::weight_of(stack, options);
    totals.add_stack(stack.functions, weights);
  });
  return {totals, [&runs](u32 function) { return runs.name(function); }};
}

bool add_view(Page& page, const ComparisonToDraw& source, std::string_view command, u64 bytes) {
  const MatchedRuns& runs = source.comparison.runs;
  // Fewer digits than a picture has, and half its room, since the page makes tables of the tree.
  ComparedTree::Options options{.most_bytes = source.budget.quota(quotas::kDrawnStacks) / 2,
                                .periods_per_point = 1e7,
                                .keeps_vanished = true};
  if (!command.empty())
    options.is_wanted = [command](const Stack& stack) { return stack.command == command; };
  const ComparedTree compared(runs, options);
  const auto worth_on = [&](Side side) {
    return runs.weights.period_of(1 / options.periods_per_point, side);
  };
  const FunctionTable functions = functions_of(runs, options);
  page.add(page.rank({command.empty() ? Page::View::Kind::all : Page::View::Kind::command,
                      std::string(command),
                      compared.tree,
                      functions,
                      {worth_on(kBase), worth_on(kNew)}}),
           bytes);
  return compared.is_whole;
}
}  // namespace

bool write_comparison_page(const ComparisonToDraw& source, Output& output) {
  const Comparison& comparison = source.comparison;
  const ComparisonWords words(comparison, brief_name);
  ProfileEvent event = comparison.total.is_comparable ? comparison.rules.event : ProfileEvent();
  event.decimals = 0;  // The totals have their fractions.
  std::vector<std::string> notes{words.method()};
  if (comparison.causes.empty()) notes.emplace(notes.begin(), words.lack_of_cause());
  std::erase(notes, "");
  Page page(
      {.title = source.presentation.title.empty() ? "What changed" : source.presentation.title,
       .event = event,
       .notes = notes,
       .write_findings = std::bind_front(write_findings, std::cref(comparison), std::cref(words)),
       .starts_inverted = source.presentation.is_reversed});
  const std::vector<std::string_view> commands = commands_of(comparison.runs);
  const u64 command_bytes = commands.empty() ? 0 : Page::kViewBytes / 3;
  bool is_whole = add_view(page, source, "", Page::kViewBytes - command_bytes);
  for (const std::string_view command : commands)
    is_whole &= add_view(page, source, command, command_bytes / commands.size());
  for (const Comparison::Function& function : comparison.failed_with_callees)
    page.add_remark(function.name, "FAIL with callees");
  for (const Comparison::Function& function : comparison.functions)
    page.add_remark(function.name, remark_on(function));
  for (u32 function = 1; function < comparison.runs.size(); ++function)
    page.add_trends(comparison.runs.name(function), comparison.trends[function]);
  page.write(output);
  return is_whole;
}

}  // namespace pipex::pipeline
