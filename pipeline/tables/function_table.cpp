#include "pipeline/tables/function_table.h"

namespace pipex::pipeline {

namespace {

// By the number of the name. A command is no function.
FunctionTotals<FunctionTable::Sides> totals_by_name(const CallTree& tree) {
  FunctionTotals<FunctionTable::Sides> totals;
  const auto name_at = [&tree](CallTree::NodeId node) {
    return tree.weights(node).is_command ? 0 : tree[node].name;
  };
  for (CallTree::NodeId leaf = 1; leaf < tree.size(); ++leaf) {
    const auto& [before, after] = tree.weights(leaf).self;
    if (before.period + after.period + before.samples + after.samples == 0) continue;
    totals.begin_stack({tree.weights(leaf).self});
    totals.add_leaf(name_at(leaf));
    for (CallTree::NodeId at = tree[leaf].caller; at != 0; at = tree[at].caller)
      totals.add(name_at(at));
  }
  return totals;
}

}  // namespace

FunctionTable::FunctionTable(const FunctionTotals<Sides>& totals,
                             const std::function<std::string_view(u32)>& name_of) {
  for (u32 function = 1; function < totals.size(); ++function) {
    const Row row = totals[function];
    if (row.total[0].period + row.total[1].period > 0) of(name_of(function)) = row;
  }
}

FunctionTable::FunctionTable(const CallTree& tree)
    : FunctionTable(totals_by_name(tree), [&tree](u32 name) { return tree.names()[name]; }) {}

FunctionTable::Row& FunctionTable::of(std::string_view name) {
  const StringId number = names_.intern(name);
  rows_.resize(names_.size());
  return rows_[number];
}

}  // namespace pipex::pipeline
