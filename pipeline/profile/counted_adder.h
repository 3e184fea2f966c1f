#pragma once

#include "pipeline/io/worker_pool.h"
#include "pipeline/profile/profile_builder.h"

namespace pipex::pipeline {

// Adds one set of counted samples to a builder's profile. This thread makes the frames and labels,
// and a worker the stacks and entries, for as long as the profile is far from being pruned.
class CountedAdder {
 public:
  // A number in the profile, which the adder's user keeps for it. Pruning makes it stale.
  struct Remembered {
    u32 id = 0, numbering = 0;
  };
  // Samples that are alike. What is remembered must last until `finish`.
  struct Counted {
    const ProfileBuilder::SampleOwner* owner;
    Remembered *label, *callers;
    std::span<const Frame> caller_frames;  // Leaf first, if `claim` asked for them.
    const Frame *leaf, *top;               // `top` is where the stack ends.
    Weight weight;
  };

  CountedAdder(ProfileBuilder& builder, WorkerPool& workers);

  // Returns whether the next `add` needs the frames of these callers, and then expects them.
  bool claim(Remembered& callers) const {
    if (callers.numbering == numbering_) return false;
    callers = {0, numbering_};
    return true;
  }
  // In the order of their first samples, and ProfileBuilder::kMostAtOnce at most. `frames` holds
  // all their frames.
  void add(std::span<const Counted> counted, std::span<const Frame> frames);
  void cover(TimeSpan times) { builder_.profile_.cover(times); }
  void finish();
  // Then, for a timeline, each sample. `counted` numbers its like among all that were added.
  void add_moment(u64 time, u32 counted) { builder_.timeline_.add({time, entries_[counted]}); }

 private:
  bool is_far_from_pruning() const;
  void wait_for_worker();
  void note_committed(const EntryBatch& batch);

  std::array<EntryBatch, 2> batches_;
  ProfileBuilder& builder_;
  WorkerPool& workers_;
  std::size_t filling_ = 0;  // The worker may have the other batch.
  u64 frames_with_worker_ = 0, entries_with_worker_ = 0;
  u64 stack_bytes_, stack_nodes_, entry_count_;  // As of the last commit that has ended.
  u32 numbering_ = 1;
  std::vector<u32> entries_;
  Task commit_;  // Last, so that it ends first.
};

}  // namespace pipex::pipeline
