#pragma once

#include "pipeline/core/append.h"
#include "pipeline/profile/profile.h"
#include "pipeline/profile/timeline.h"
#include "pipeline/samples/sample_batch.h"

namespace pipex::pipeline {

// Stacks and weights on their way into a profile. They are inserted together, so that their cache
// misses overlap. The entries are numbered as they would be one by one.
class StackBatch {
 public:
  // These stand for what has been added to this batch.
  enum class Callers : u32 { none };
  enum class Entry : u32 {};
  using CallersHash = SampleBatch::CallersHash;

  // Frames are root first.
  Callers add_callers(std::span<const FrameId> frames) {
    add_extension(new_callers_, frames, callers_.size());
    return add_callers(StackId{0});
  }
  Callers add_callers(StackId known) {
    append_to(callers_) = known;
    return static_cast<Callers>(callers_.size() - 1);
  }
  // Its stack is the callers and then `top`.
  Entry add_entry(u32 label, FrameId leaf, Callers callers, std::span<const FrameId> top) {
    add_extension(new_tops_, top, entries_.size());
    append_to(entries_) = {label, leaf, static_cast<u32>(callers)};
    append_to(weights_);
    return static_cast<Entry>(entries_.size() - 1);
  }
  void add_weight(Entry entry, const Weight& weight) {
    weights_[static_cast<u32>(entry)] += weight;
  }
  // Records a sample's time for the timeline. If `lasts`, it is an interval of length `period`.
  void add_moment(Entry entry, u64 time, u64 period, bool lasts) {
    append_to(moments_) = {time, period, entry, lasts};
  }
  void set_hash(Callers callers, const CallersHash& hash) { hashes_.emplace_back(hash, callers); }
  std::size_t frame_count() const { return frames_.size() + entries_.size(); }

  // Of the profile, it touches only the stacks and the entries.
  void insert_into(Profile& profile);

  // These three are for after that.
  void add_moments_to(Timeline& timeline) const;
  void add_moments_to(TimeBins& bins, u64 first_sample_time) const;
  // Calls visit(hash, stack) for the callers that were given a hash.
  template <class Visit>
  void for_each_hash(Visit visit) const {
    for (const auto& [hash, callers] : hashes_) visit(hash, callers_[static_cast<u32>(callers)]);
  }

  // Keeps the memory.
  void clear();

 private:
  // Some frames that are being added to a stack.
  struct Extension {
    u32 next, end;  // In `frames_`.
    u32 stack;      // In `callers_`, or in `entries_`.
  };
  struct Moment {
    u64 time, period;
    Entry entry;
    bool lasts;
  };

  void add_extension(std::vector<Extension>& to, std::span<const FrameId> frames,
                     std::size_t stack) {
    if (frames.empty()) return;
    const auto first = static_cast<u32>(frames_.size());
    for (const FrameId frame : frames) append_to(frames_) = frame;
    append_to(to) = {first, static_cast<u32>(frames_.size()), static_cast<u32>(stack)};
  }
  template <class StackAt>
  void extend(InternTable<StackNode>& stacks, std::vector<Extension>& extensions, StackAt stack_at);

  std::vector<FrameId> frames_;
  std::vector<StackId> callers_{0};
  std::vector<std::pair<CallersHash, Callers>> hashes_;
  std::vector<ProfileEntry> entries_;  // Their stacks are numbers in `callers_` at first.
  std::vector<Weight> weights_;        // By entry.
  std::vector<Extension> new_callers_, new_tops_;
  std::vector<Moment> moments_;
  std::vector<StackNode> nodes_;
  std::vector<u32> ids_;  // In the profile: of `nodes_`, and at last of `entries_`.
};

}  // namespace pipex::pipeline
