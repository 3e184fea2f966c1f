#pragma once

#include <functional>

#include "pipeline/core/memory_budget.h"
#include "pipeline/core/messages.h"
#include "pipeline/profile/profile.h"

namespace pipex::pipeline {

// How to keep a profile to its memory quota, which depends on the view that it is for.
struct ShrinkOptions {
  // Gives each frame a function number, less than the frame count. Frames that the view sums as one
  // function get the same number. If unset, frames are grouped by name.
  std::function<std::vector<u32>(const Profile&)> functions_of = {};
  bool tells_unnamed_apart = false;  // Each address with no name is a function of its own.
  // Memory that the view needs per stack node and per entry, in addition to the profile itself.
  u64 bytes_per_node = 8, bytes_per_entry = 0;
  static constexpr u64 kBytesPerLabel = 96;
  // If set, nothing is pruned: a profile that reaches its quota is passed to this callback and then
  // emptied, except for its totals.
  std::function<void(const Profile&)> hand_over = {};
  // If set, runs before each shrink or hand-over, and at the end. Returns each entry's new number.
  std::function<std::vector<u32>(Profile&)> reshape = {};

  // A names-only profile is turned into a CallTree, whose nodes are several times larger than a
  // profile's. Without stacks, most entries become report rows.
  void fit_to(Details details) {
    if (details.has(Detail::names_only)) bytes_per_node = 64;
    if (!details.has(Detail::stacks)) bytes_per_entry = 64;
  }
  u64 size_with_view(const Profile& profile) const {
    return profile.memory_use() + profile.stacks.size() * bytes_per_node +
           profile.entries.size() * bytes_per_entry + profile.labels.size() * kBytesPerLabel;
  }
};

// A profile of at most `bytes`, or the least there is, with the same totals. It gives up, in turn:
//
//   1. Light paths. What is left of one is its heavy start, "[pruned]" and its leaf; the callers
//      between go to `dropped_callers`.
//   2. The addresses and lines of light frames.
//   3. Light threads, and then all threads and commands.
//   4. Light functions. Until then, each one's own and total weight are exact.
//
// `new_ids` gets the new number of each entry.
Profile shrink_profile(const Profile& profile, u64 bytes, const ShrinkOptions& options,
                       std::vector<u32>& new_ids);

// Applies `options.reshape`. Returns the new number of each entry.
std::vector<u32> reshape(Profile& profile, MemoryBudget& budget, const ShrinkOptions& options);

// Shrinks a profile that has outgrown its quota, far enough that it is a while before it does so
// again. Returns the new number of each entry.
std::vector<u32> shrink_to_quota(Profile& profile, MemoryBudget& budget,
                                 const ShrinkOptions& options);

bool has_dropped_lines(const Profile& profile);
// Says what a profile has given up, if anything.
void warn_if_shrunk(const Profile& profile, const MemoryBudget& budget, Messages& messages);

}  // namespace pipex::pipeline
