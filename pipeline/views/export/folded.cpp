#include "pipeline/profile/call_tree.h"
#include "pipeline/views/export/exporters.h"

namespace pipex::pipeline {
namespace {
void write_folded(const ExportInput& source, Output& output) {
  CallTree tree;
  tree.add(source.profile, source.events, CallTree::kAfter, CallTree::Spelling::folded);
  // A line can be far larger than the memory limit, so only its start is kept as text.
  constexpr std::size_t kMostKeptBytes = 64 * kKiB;
  std::string start;
  std::vector<std::size_t> lengths{0};  // Of `start`, at each depth that it reaches.
  std::vector<std::string_view> names;
  tree.walk([&](CallTree::NodeId node, std::size_t depth) {
    if (depth == 0) return true;
    names.resize(depth);
    names.back() = tree.names()[tree[node].name];
    lengths.resize(std::min(lengths.size(), depth));
    start.resize(lengths.back());
    if (lengths.size() == depth && start.size() < kMostKeptBytes)
      lengths.push_back(start.append(depth > 1 ? ";" : "").append(names.back()).size());
    if (const Weight& own = tree.weights(node).self[CallTree::kAfter];
        own.samples > 0 || own.period > 0) {
      output.write(start);
      for (const std::string_view name : std::span(names).subspan(lengths.size() - 1)) {
        output.write(";");
        output.write(name);
      }
      output.write(' ' + source.events.event().period_text(own.period) + '\n');
    }
    return true;
  });
}

// A stack may be on several lines, which readers sum.
class FoldedWriter final : public ExportWriter {
 public:
  explicit FoldedWriter(Output& output) : output_(output) {}
  void add(const ExportInput& part) override { write_folded(part, output_); }
  void finish(const ExportInput& last_part) override { add(last_part); }

 private:
  Output& output_;
};
}  // namespace

std::unique_ptr<ExportWriter> start_folded(Output& output) {
  return std::make_unique<FoldedWriter>(output);
}
}  // namespace pipex::pipeline
