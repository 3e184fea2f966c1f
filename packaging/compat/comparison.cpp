// The comparison of release 0.1, which was of one CallTree.
#include "pipeline/views/diff/comparison.h"
#include "pipeline/profile/files/profile_file.h"

namespace pipex::pipeline {
namespace {
struct RunsOfTree {
  RunLog log{{}};
  std::optional<MatchedRuns> runs;
};

void log_side(const CallTree& tree, Side side, bool roots_are_commands, RunLog& log) {
  log.begin_run(side, false);
  std::vector<u32> path;
  tree.walk([&](CallTree::NodeId node, std::size_t depth) {
    if (depth == 0) return true;
    path.resize(depth - 1);
    path.push_back(log.number_of(tree.names()[tree[node].name]));
    const Weight& own = tree.weights(node).self[side];
    const bool has_command = roots_are_commands && depth > 1;
    if (own.period > 0)
      log.add({.command = has_command ? path[0] : 0,
               .samples = own.samples,
               .period = static_cast<long double>(own.period),
               .frames = std::span(path).subspan(has_command ? 1 : 0)});
    return true;
  });
  log.end_run({true}, true);
}
}  // namespace

Comparison::Comparison(const CallTree& tree, const Rules& given_rules) {
  const auto made = std::make_shared<RunsOfTree>();
  for (const Side side : kSides) log_side(tree, side, given_rules.roots_are_commands, made->log);
  *this = Comparison(made->runs.emplace(made->log), given_rules);
  names_ = made;
}

void add_folded_file(CallTree& tree, CallTree::Side side, const Input& input, u64 most_bytes) {
  Messages messages;
  const auto add = [&](const Profile& part) {
    if (part.event(0).decimals != 0)
      throw std::runtime_error(input.name + ": a CallTree holds no fractions");
    EventChoice events("");
    events.choose(messages, part);
    tree.add(part, events, side, CallTree::Spelling::folded);
    if (tree.memory_use() > most_bytes)
      throw std::runtime_error(input.name + ": too many stacks for the --memory-limit");
  };
  const auto options = [&add](ProfileFile::Kind) {
    return ImportOptions{.details = {Detail::comm, Detail::stacks, Detail::names_only},
                         .pruning = {.hand_over = add}};
  };
  MemoryBudget budget(std::max(most_bytes, MemoryBudget::kLeastLimit));
  add(ProfileFile(input, options, budget, messages).profile);
}

}  // namespace pipex::pipeline
