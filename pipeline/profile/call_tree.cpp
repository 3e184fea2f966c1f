#include "pipeline/profile/call_tree.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "formats/text/folded.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
std::string frame_name(const Profile& profile, const ProfileFrame& frame) {
  if (frame.function != 0) return std::string(profile.texts[frame.function]);
  return frame.module == 0
             ? "[unknown]"
             : '[' + std::string(base_name_of(profile.texts[profile.module_of(frame).path])) + ']';
}

void CallTree::add(const Profile& profile, const EventChoice& events, Side side,
                   Spelling spelling) {
  const bool as_folded = spelling == Spelling::folded;
  struct Known {
    NodeId command = 0,
           node = 0;  // What a stack became, under the command that it was last seen with.
  };
  std::vector<Known> known(profile.stacks.size());
  std::vector<StringId> frame_names(profile.frames.size());
  std::vector<StackId> path;
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const ProfileEntry& entry = profile.entries[id];
    if (!events.has(profile, entry)) continue;
    std::string_view comm = profile.texts[profile.labels[entry.label].comm];
    if (comm.empty()) comm = "[unknown]";
    const NodeId command =
        profile.labels[entry.label].has_no_command != 0
            ? 0
            : child(0, as_folded ? formats::folded_command(comm) : std::string(comm));
    StackId at = entry.stack;
    for (path.clear(); at != 0 && (known[at].node == 0 || known[at].command != command);
         at = profile.stacks[at].caller)
      path.push_back(at);
    NodeId node = at != 0 ? known[at].node : command;
    for (const StackId step : std::views::reverse(path)) {
      const FrameId frame = profile.stacks[step].frame;
      if (frame_names[frame] == 0) {
        const std::string name = frame_name(profile, profile.frames[frame]);
        frame_names[frame] = names_.intern(as_folded ? formats::folded_name(name) : name);
      }
      node = nodes_.intern({node, frame_names[frame]},
                           {{}, formats::is_kernel(profile.frames[frame].mode)});
      known[step] = {command, node};
    }
    const Weight& weight = profile.entries.value(id);
    weights(node).self[side] += {events.event().has_counts ? weight.samples : 0, weight.period};
  }
}

CallTree::NodeId CallTree::child_within(u64 most_bytes, NodeId caller, std::string_view name) {
  if (memory_use() < most_bytes) return child(caller, name);
  if (const auto known = find_child(caller, name)) return *known;
  if (names_[nodes_[caller].name] == Profile::kPruned) return caller;
  // Those nodes must end somewhere too.
  return memory_use() < most_bytes + most_bytes / 4 ? child(caller, Profile::kPruned) : caller;
}

std::vector<Weight> CallTree::totals(Side side) const {
  std::vector<Weight> sums(size());
  for (NodeId node = size(); node-- > 0;) {
    sums[node] += weights(node).self[side];
    if (node != 0) sums[nodes_[node].caller] += sums[node];
  }
  return sums;
}

void CallTree::walk(const std::function<bool(NodeId, std::size_t)>& enter) const {
  std::vector<NodeId> by_caller(size() - 1);
  std::iota(by_caller.begin(), by_caller.end(), 1);
  std::ranges::sort(by_caller, [this](NodeId left, NodeId right) {
    return nodes_[left].caller != nodes_[right].caller
               ? nodes_[left].caller < nodes_[right].caller
               : names_[nodes_[left].name] < names_[nodes_[right].name];
  });
  std::vector<std::pair<NodeId, std::size_t>> pending{{0, 0}};
  while (!pending.empty()) {
    const auto [node, depth] = pending.back();
    pending.pop_back();
    if (!enter(node, depth)) continue;
    const auto callees = std::ranges::equal_range(by_caller, node, {},
                                                  [this](NodeId id) { return nodes_[id].caller; });
    for (auto at = callees.end(); at != callees.begin();) pending.emplace_back(*--at, depth + 1);
  }
}
}  // namespace pipex::pipeline
