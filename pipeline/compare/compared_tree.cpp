#include "pipeline/compare/compared_tree.h"

namespace pipex::pipeline {

ComparedTree::ComparedTree(const MatchedRuns& runs, const Options& options) {
  constexpr double kVisiblePoints = 0.01;
  const auto add = [&](const MatchedRuns::Stack& stack, bool may_grow) {
    if (options.is_wanted && !options.is_wanted(stack)) return;
    const auto step = [&](CallTree::NodeId node, std::string_view name) {
      return may_grow ? tree.child_within(options.most_bytes, node, name)
                      : tree.find_child(node, name);
    };
    std::optional<CallTree::NodeId> next = stack.command.empty() ? 0 : step(0, stack.command);
    if (next && *next != 0) tree.weights(*next).is_command = true;
    CallTree::NodeId node = 0;
    for (std::size_t at = 0; next; ++at) {
      node = *next;
      const CallTree::NodeId new_node = tree.size();
      next =
          at < stack.functions.size() ? step(node, runs.name(stack.functions[at])) : std::nullopt;
      if (!next) continue;
      bool& is_inlined = tree.weights(*next).is_inlined;
      is_inlined = stack.is_inlined[at] && (is_inlined || *next == new_node);
    }
    tree.weights(node).self[stack.side] += weight_of(stack, options);
  };
  const auto may_grow = [&options](const MatchedRuns::Stack& stack) {
    return options.keeps_vanished || stack.side == kNew;
  };
  // The heavy stacks get the room first.
  for (const bool takes_heavy : {true, false}) {
    runs.for_each([&](const MatchedRuns::Stack& stack) {
      if (may_grow(stack) && (stack.points >= kVisiblePoints) == takes_heavy) add(stack, true);
    });
  }
  runs.for_each([&](const MatchedRuns::Stack& stack) {
    if (!may_grow(stack)) add(stack, false);
  });
  is_whole = tree.memory_use() < options.most_bytes;
}

}  // namespace pipex::pipeline
