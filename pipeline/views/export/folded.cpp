#include "pipeline/profile/call_tree.h"
#include "pipeline/views/export/exporters.h"

namespace pipex::pipeline {
void write_folded(const ExportInput& source, Output& output) {
  CallTree tree;
  tree.add(source.profile, source.events, CallTree::kAfter, CallTree::Spelling::folded);
  std::string stack;
  std::vector<std::size_t> lengths{0};  // Of `stack`, at each depth.
  tree.walk([&](CallTree::NodeId node, std::size_t depth) {
    if (depth == 0) return true;
    lengths.resize(depth);
    stack.resize(lengths.back());
    lengths.push_back(
        stack.append(depth > 1 ? ";" : "").append(tree.names()[tree[node].name]).size());
    if (const Weight& own = tree.weights(node).self[CallTree::kAfter]; own.samples > 0) {
      output.write(stack);
      output.write(' ' + std::to_string(own.period) + '\n');
    }
    return true;
  });
}
}  // namespace pipex::pipeline
