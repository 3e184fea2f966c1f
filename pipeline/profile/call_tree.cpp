#include "pipeline/profile/call_tree.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include "formats/text/folded.h"
#include "pipeline/core/backwards.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
std::string frame_name(const Profile& profile, const ProfileFrame& frame) {
  if (frame.function != 0) return std::string(profile.texts[frame.function]);
  return frame.module == 0
             ? "[unknown]"
             : '[' + std::string(base_name_of(profile.texts[profile.module_of(frame).path])) + ']';
}

std::vector<StringId> names_of_frames(const Profile& profile, StringPool& names) {
  std::vector<StringId> numbers(profile.frames.size());
  for (FrameId id = 1; id < numbers.size(); ++id)
    numbers[id] = names.intern(frame_name(profile, profile.frames[id]));
  return numbers;
}

std::vector<CallTree::NodeId> CallTree::add(const Profile& profile, const EventChoice& events,
                                            Side side, Spelling spelling,
                                            const std::function<bool(const Label&)>& is_wanted) {
  const bool as_folded = spelling == Spelling::folded;
  struct Known {
    NodeId command = 0,
           node = 0;  // What a stack became, under the command that it was last seen with.
  };
  // Most views touch only a few pages of these.
  const ZeroedArray<Known> known(profile.stacks.size());
  const ZeroedArray<StringId> frame_names(profile.frames.size());
  struct Root {
    bool is_wanted;
    NodeId node;
  };
  std::vector<std::optional<Root>> roots(profile.labels.size());
  const auto root_of = [&](const Label& label) -> Root {
    if (!events.has(label.event) || (is_wanted && !is_wanted(label))) return {false, 0};
    if (label.has_no_command != 0) return {true, 0};
    const std::string_view comm = label.comm != 0 ? profile.texts[label.comm] : "[unknown]";
    return {true, command(as_folded ? formats::folded_command(comm) : std::string(comm))};
  };
  std::vector<StackId> path;
  std::vector<NodeId> entry_nodes(profile.entries.size());
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const ProfileEntry& entry = profile.entries[id];
    if (!roots[entry.label]) roots[entry.label] = root_of(profile.labels[entry.label]);
    const auto [is_label_wanted, root] = *roots[entry.label];
    if (!is_label_wanted) continue;
    StackId at = entry.stack;
    for (path.clear(); at != 0 && (known[at].node == 0 || known[at].command != root);
         at = profile.stacks[at].caller)
      path.push_back(at);
    NodeId node = at != 0 ? known[at].node : root;
    for (const StackId step : backwards(path)) {
      const FrameId frame = profile.stacks[step].frame;
      if (frame_names[frame] == 0) {
        const std::string name = frame_name(profile, profile.frames[frame]);
        frame_names[frame] = names_.intern(as_folded ? formats::folded_name(name) : name);
      }
      const ProfileFrame own = profile.frames[frame];
      node = nodes_.intern(
          {node, frame_names[frame]},
          {.self = {}, .is_in_kernel = formats::is_kernel(own.mode), .is_inlined = true});
      weights(node).is_inlined &= own.is_inlined;
      known[step] = {root, node};
    }
    entry_nodes[id] = node;
    const Weight& weight = profile.entries.value(id);
    weights(node).self[side] += {events.event().has_counts ? weight.samples : 0, weight.period};
    if (const auto state = profile.labels[entry.label].state; side == kAfter && is_wait(state)) {
      weights(node).self[kWaiting] += waiting_part(state, weight.period);
      has_waits_ = true;
    }
  }
  return entry_nodes;
}

CallTree::NodeId CallTree::child_within(u64 most_bytes, NodeId caller, std::string_view name) {
  if (memory_use() < most_bytes) return child(caller, name);
  if (const auto known = find_child(caller, name)) return *known;
  if (names_[nodes_[caller].name] == Profile::kPruned) return caller;
  // The "[pruned]" nodes take memory too, so stop adding them at 25% over the limit.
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

CallTree CallTree::reversed(double least_share, u64 most_bytes) const {
  struct Climber {
    NodeId leaf, at;
  };
  struct Group {
    NodeId node;  // Of the result.
    std::span<Climber> climbers;
  };
  std::vector<Climber> climbers;
  for (NodeId node = 0; node < size(); ++node) {
    if (weights(node).self[kBefore].period + weights(node).self[kAfter].period > 0)
      climbers.push_back({node, node});
  }
  const auto weight_of = [this](std::span<const Climber> some, Side side) {
    Weight sum;
    for (const Climber& climber : some) sum += weights(climber.leaf).self[side];
    return sum;
  };
  const double least = least_share * static_cast<double>(weight_of(climbers, kAfter).period);
  const auto name_at = [this](const Climber& climber) { return nodes_[climber.at].name; };
  CallTree result;
  result.has_waits_ = has_waits_;
  // Level by level, so that a lack of room costs only depth.
  for (std::deque<Group> groups{{0, climbers}}; !groups.empty(); groups.pop_front()) {
    auto [node, rest] = groups.front();
    std::ranges::sort(rest, {}, name_at);
    while (!rest.empty()) {
      const std::span<Climber> alike(rest.begin(),
                                     std::ranges::upper_bound(rest, name_at(rest[0]), {}, name_at));
      rest = rest.subspan(alike.size());
      const NodeId at = alike[0].at;
      if (at == 0 || static_cast<double>(weight_of(alike, kAfter).period) < least ||
          result.memory_use() > most_bytes) {
        for (const Side side : {kBefore, kAfter})
          result.weights(node).self[side] += weight_of(alike, side);
        continue;
      }
      groups.push_back({result.child(node, names_[nodes_[at].name]), alike});
      result.weights(groups.back().node).is_in_kernel = weights(at).is_in_kernel;
      for (Climber& climber : alike) climber.at = nodes_[climber.at].caller;
    }
  }
  return result;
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
    const auto caller_of = [this](NodeId id) { return nodes_[id].caller; };
    const auto first = std::ranges::lower_bound(by_caller, node, {}, caller_of);
    for (auto at = std::ranges::upper_bound(by_caller, node, {}, caller_of); at != first;)
      pending.emplace_back(*--at, depth + 1);
  }
}
}  // namespace pipex::pipeline
