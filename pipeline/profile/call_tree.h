#pragma once
#include <array>

#include "pipeline/profile/event_choice.h"

namespace pipex::pipeline {
// A call tree keyed by function name, so that the same function in different builds or in folded
// files shares a node. It holds two sets of weights for a comparison; a single profile uses kAfter.
class CallTree {
 public:
  enum Side : u8 { kBefore, kAfter };
  // For a single profile, the kBefore side holds the off-CPU part of the weight. Waits have no
  // sample count, so that side's `samples` holds the time spent waiting for a CPU (preempted).
  static constexpr Side kWaiting = kBefore;
  static Weight waiting_part(ThreadState state, u64 period) {
    return {state == ThreadState::preempted ? period : 0, is_wait(state) ? period : 0};
  }
  static u64 preempted_part(const Weight& waiting) { return waiting.samples; }
  enum class Spelling : u8 { exact, folded };  // The second is that of a folded file.
  using NodeId = u32;  // Zero is the root, and a caller's number is below its callees'.
  struct Node {
    NodeId caller = 0;
    StringId name = 0;
  };
  struct Weights {
    std::array<Weight, 2> self;
    bool is_in_kernel = false, is_command = false;
    bool is_inlined = false;  // In all of its stacks.
  };

  CallTree() { nodes_.intern({}); }

  NodeId child(NodeId caller, std::string_view name) {
    return nodes_.intern({caller, names_.intern(name)});
  }
  std::optional<NodeId> find_child(NodeId caller, std::string_view name) const {
    const auto known_name = names_.find(name);
    return known_name ? nodes_.find({caller, *known_name}) : std::nullopt;
  }
  NodeId command(std::string_view name) {
    return nodes_.intern({0, names_.intern(name)}, {.self = {}, .is_command = true});
  }
  // Like `child`, but once the tree uses `most_bytes`, it returns a "[pruned]" node instead of
  // adding a new name.
  NodeId child_within(u64 most_bytes, NodeId caller, std::string_view name);
  Weights& weights(NodeId node) { return nodes_.value(node); }
  // Each stack starts with its command, if it has one. Estimated counts are left out. Returns
  // the node of each entry, which is the root for one that is not wanted.
  std::vector<NodeId> add(const Profile& profile, const EventChoice& events, Side side,
                          Spelling spelling,
                          const std::function<bool(const Label&)>& is_wanted = {});

  bool has_waits() const { return has_waits_; }
  u32 size() const { return nodes_.size(); }
  const Node& operator[](NodeId node) const { return nodes_[node]; }
  const Weights& weights(NodeId node) const { return nodes_.value(node); }
  const StringPool& names() const { return names_; }
  u64 memory_use() const { return names_.memory_use() + nodes_.memory_use(); }
  // Each node's weight with that of its callees.
  std::vector<Weight> totals(Side side) const;
  // The inverted (callee-first) tree. A path ends where it falls below `least_share` of the kAfter
  // side's weight.
  CallTree reversed(double least_share, u64 most_bytes) const;
  // Visits the root and all below it, callees by name. A node's callees are skipped if `enter`
  // returns false.
  void walk(const std::function<bool(NodeId, std::size_t depth)>& enter) const;

 private:
  StringPool names_;
  InternTable<Node, Weights> nodes_;
  bool has_waits_ = false;
};

// The function's name; or "[libc.so.6]" or "[unknown]", as the collapsers call one that has none.
std::string frame_name(const Profile& profile, const ProfileFrame& frame);
// By frame, the number of that name among `names`.
std::vector<StringId> names_of_frames(const Profile& profile, StringPool& names);

}  // namespace pipex::pipeline
