#include <fmt/core.h>

#include "formats/text/escape.h"
#include "pipeline/views/diff/comparison_text.h"
#include "pipeline/views/diff/comparison_words.h"
#include "pipeline/views/export/flame_graph.h"

namespace pipex::pipeline {
namespace {
std::string picture_title(const Comparison& comparison) {
  constexpr std::size_t kLongestName = 40;
  if (comparison.causes.empty()) return "Red frames grew, blue frames shrank";
  const Comparison::Function& cause = comparison.causes[0].function;
  return fmt::format("Cause: {}, {:+.2f} points, {}. Red frames grew, blue frames shrank",
                     formats::first_characters(cause.name, kLongestName), cause.change(),
                     change_text(cause.period_change(), comparison.rules.event));
}
}  // namespace

bool draw_comparison(const Comparison& comparison, const MatchedRuns& runs, u64 most_bytes,
                     Output& output) {
  constexpr double kPeriodsPerPercent = 1e12, kVisiblePercent = 0.01;
  CallTree tree;
  const auto add = [&](const MatchedRuns::Stack& stack, const auto& step) {
    std::optional<CallTree::NodeId> next = stack.command.empty() ? 0 : step(0, stack.command);
    CallTree::NodeId node = 0;
    for (std::size_t at = 0; next; ++at) {
      node = *next;
      next =
          at < stack.functions.size() ? step(node, runs.name(stack.functions[at])) : std::nullopt;
    }
    tree.weights(node).self[stack.side] +=
        {stack.samples, static_cast<u64>(std::round(stack.percent * kPeriodsPerPercent))};
  };
  const auto grow = [&](CallTree::NodeId node, std::string_view name) {
    return std::optional(tree.child_within(most_bytes, node, name));
  };
  // The heavy stacks get the room first. What only the base has is not drawn, and needs none.
  for (const bool takes_heavy : {true, false}) {
    runs.for_each([&](const MatchedRuns::Stack& stack) {
      if (stack.side == CallTree::kAfter && (stack.percent >= kVisiblePercent) == takes_heavy)
        add(stack, grow);
    });
  }
  runs.for_each([&](const MatchedRuns::Stack& stack) {
    if (stack.side == CallTree::kBefore)
      add(stack, [&tree](CallTree::NodeId node, std::string_view name) {
        return tree.find_child(node, name);
      });
  });
  draw_flame_graph(tree, picture_title(comparison), Colouring::by_change, output);
  return tree.memory_use() < most_bytes;
}

}  // namespace pipex::pipeline
