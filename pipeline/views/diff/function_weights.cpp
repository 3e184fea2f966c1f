#include "pipeline/views/diff/function_weights.h"

#include "formats/text/folded.h"

namespace pipex::pipeline {

FunctionWeights::FunctionWeights(const CallTree& tree) {
  std::vector<StringId> path;
  tree.walk([&](CallTree::NodeId node, std::size_t depth) {
    if (depth > 0) {
      path.resize(depth - 1);
      path.push_back(tree[node].name);
    }
    for (const auto side : {CallTree::kBefore, CallTree::kAfter}) {
      const Weight& own = tree.weights(node).self[side];
      if (own.samples == 0 && own.period == 0) continue;
      for (const StringId step : path) add_frame(tree.names()[step]);
      end_stack(side, own);
    }
    return true;
  });
}

StringId FunctionWeights::number_of(std::string_view name) {
  const auto known = names_.find(name);
  if (!known && memory_use() > most_bytes_) {
    left_out_.add(name, kBytesPerFunction + 64 + name.size());
    return 0;
  }
  const StringId id = known ? *known : names_.intern(name);
  while (sums_.size() < size()) sums_.push_back({});
  is_among_callers_.resize(size());
  return id;
}

void FunctionWeights::add_caller(StringId id) {
  if (id == 0 || is_among_callers_[id]) return;
  is_among_callers_[id] = true;
  callers_.push_back(id);
}

void FunctionWeights::add_frame(std::string_view name) {
  leaf_ = number_of(name);
  if (!root_) {
    root_ = leaf_;
    return;
  }
  // As a leaf it is a loss of functions, which `end_stack` notes.
  if (name == Profile::kPruned) {
    loss_ = std::max(loss_, Loss::paths);
  } else {
    add_caller(*leaf_);
  }
}

void FunctionWeights::end_stack(CallTree::Side side, const Weight& weight) {
  totals_[side] += weight;
  if (leaf_.value_or(0) != 0) {
    if (names_[*leaf_] == Profile::kPruned) loss_ = Loss::functions;
    sums_[*leaf_][side].self += weight;
    add_caller(*leaf_);
  }
  if (root_.value_or(0) != 0 && !is_among_callers_[*root_]) sums_[*root_][side].as_root += weight;
  for (const StringId id : callers_) {
    sums_[id][side].total += weight;
    is_among_callers_[id] = false;
  }
  callers_.clear();
  root_ = leaf_ = std::nullopt;
}

void FunctionWeights::add(const Profile& profile, const EventChoice& events, CallTree::Side side) {
  const Loss loss_of_files = loss_;  // A profile tells of its own.
  std::vector<StringId> numbers(profile.frames.size());
  const auto number_of_frame = [&](FrameId frame) {
    if (numbers[frame] == 0)
      numbers[frame] = number_of(formats::folded_name(frame_name(profile, profile.frames[frame])));
    return numbers[frame];
  };
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const ProfileEntry& entry = profile.entries[id];
    if (!events.has(profile, entry)) continue;
    leaf_ = number_of_frame(entry.stack != 0 ? profile.stacks[entry.stack].frame : entry.leaf);
    for (StackId at = entry.stack; at != 0; at = profile.stacks[at].caller) {
      const StringId caller = number_of_frame(profile.stacks[at].frame);
      if (names_[caller] != Profile::kPruned) add_caller(caller);
    }
    end_stack(side, profile.entries.value(id));
  }
  for (u32 id = 0; id < profile.dropped_callers.size(); ++id) {
    const auto [label, frame] = profile.dropped_callers[id];
    const StringId caller = events.has(profile, {.label = label}) ? number_of_frame(frame) : 0;
    if (caller != 0) sums_[caller][side].total += profile.dropped_callers.value(id);
  }
  loss_ = loss_of_files;
}

}  // namespace pipex::pipeline
