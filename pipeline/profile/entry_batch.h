#pragma once

#include "pipeline/profile/frame_converter.h"

namespace pipex::pipeline {

// Adds entries to a profile a few hundred at a time. Their stacks climb the trie side by side, a
// level a step, so that the cache misses overlap. Frames and entries are numbered as they would be
// one by one, so how samples are cut into batches shows in no output.
class alignas(formats::kCacheLine) EntryBatch {
 public:
  EntryBatch(Profile& profile, FrameConverter& converter, bool has_stacks)
      : profile_(profile), converter_(converter), has_stacks_(has_stacks) {}

  // `commit` sets `result` to the stack of these frames, which are leaf first.
  void add_callers(std::span<const Frame> frames, StackId& result);
  // `top` is where the stack ends. `commit` reads `callers`, once it has set all results.
  void add(u32 label, const Frame& leaf, const Frame& top, const StackId& callers, Weight weight);
  // Touches only the profile's stacks and entries, so it may run on another thread.
  void commit();
  // The entry of each `add` before the last commit.
  std::span<const u32> entries() const { return ids_; }
  std::size_t waiting_entries() const { return entries_.size(); }
  std::size_t waiting_frames() const { return frames_.size(); }

 private:
  struct Climb {
    u32 next, end;  // In `frames_`.
    StackId* stack;
  };
  struct Pending {
    u32 first_frame, end_frame;
    const StackId* callers;
    Weight weight;
  };
  void climb();

  Profile& profile_;
  FrameConverter& converter_;
  bool has_stacks_;
  std::vector<FrameId> frames_;  // For each climb, root first.
  std::vector<Climb> climbs_;
  std::vector<Pending> pending_;
  std::vector<ProfileEntry> entries_;
  std::vector<StackNode> nodes_;
  std::vector<u32> ids_;
};

}  // namespace pipex::pipeline
