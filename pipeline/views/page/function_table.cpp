#include "pipeline/views/page/function_table.h"

namespace pipex::pipeline {

FunctionTable::FunctionTable(const CallTree& tree) {
  const std::array totals{tree.totals(CallTree::kBefore), tree.totals(CallTree::kAfter)};
  std::vector<Row> by_name(tree.names().size());
  std::vector<u32> times_on_path(by_name.size());
  std::vector<StringId> path;
  tree.walk([&](CallTree::NodeId node, std::size_t depth) {
    for (; path.size() > depth; path.pop_back()) --times_on_path[path.back()];
    const StringId name = tree.weights(node).is_command ? 0 : tree[node].name;
    for (const auto side : {CallTree::kBefore, CallTree::kAfter}) {
      by_name[name].self[side] += tree.weights(node).self[side];
      if (times_on_path[name] == 0) by_name[name].total[side] += totals[side][node];
    }
    path.push_back(name);
    ++times_on_path[name];
    return true;
  });
  for (StringId name = 1; name < by_name.size(); ++name) {
    if (by_name[name].total[0].period + by_name[name].total[1].period > 0)
      of(tree.names()[name]) = by_name[name];
  }
}

FunctionTable::Row& FunctionTable::of(std::string_view name) {
  const StringId number = names_.intern(name);
  rows_.resize(names_.size());
  return rows_[number];
}

}  // namespace pipex::pipeline
