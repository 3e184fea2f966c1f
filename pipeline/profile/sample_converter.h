#pragma once

#include "pipeline/core/recent_cache.h"
#include "pipeline/profile/frame_converter.h"
#include "pipeline/profile/profile_builder.h"
#include "pipeline/symbols/trace_text.h"

namespace pipex::pipeline {

// Hands symbolized samples to a profile builder. It converts each stack of a batch once. Where the
// batches end changes nothing in the profile, not even the moments at which it is shrunk.
class SampleConverter {
 public:
  struct Parts {
    const Recording& recording;
    TraceText& trace_text;
    MemoryBudget& budget;
  };

  SampleConverter(const Parts& parts, ProfileBuilder& builder);

  // The part of the work that any threads may do at once. It must come first.
  void prepare(SampleBatch& batch) const;
  // It leaves stacks queued in the builder.
  void add(const SampleBatch& batch);
  // Needed before the profile is read or renumbered. It inserts what is queued, and frees the
  // caches.
  void forget();

 private:
  using CallersHash = SampleBatch::CallersHash;

  // Cached conversions of the batch's threads, stacks and caller chains. Each is valid only while
  // its `commit` equals `commits_`.
  struct KnownLabel {
    u32 commit = 0;
    i32 cpu = 0;
    u16 event = 0;
    ThreadState state = ThreadState::unknown;
    u32 label = 0;
  };
  struct KnownStack {
    u32 commit = 0;
    StackBatch::Entry entry = {};
    u32 label = 0;
  };
  struct KnownCallers {
    u32 commit = 0;
    StackBatch::Callers callers = {};
  };

  bool wants(Detail detail) const { return details_.has(detail); }
  void start_batch(const SampleBatch& batch);
  void prefetch(const SampleBatch& batch, const SampleStack& stack);
  CallersHash hash_of(const SampleBatch& batch, std::span<const u32> callers) const;
  void add_sample(const SampleBatch& batch, const Sample& sample);
  void add_branches(const SampleBatch& batch, const Sample& sample);
  StackBatch::Entry add_stack(const SampleBatch& batch, const SampleStack& stack, u32 label);
  StackBatch::Callers callers_of(const SampleBatch& batch, u32 number);
  u32 label_number_of(const SampleBatch& batch, const Sample& sample);
  Label label_of(const SampleBatch& batch, const Sample& sample);
  void note_time(const Sample& sample, StackBatch::Entry entry);
  void check_size();
  void commit();
  void remember_callers(const StackBatch& inserted);

  Parts parts_;
  ProfileBuilder& builder_;
  Profile& profile_;
  Details details_;
  bool has_labels_of_samples_;  // Samples of one thread may differ in their labels.
  FrameConverter frames_;
  u64 generation_ = 0;  // Of the locations that the caches are about.
  RecentCache<CallersHash, StackId> earlier_callers_;

  u32 commits_ = 1;
  std::vector<KnownLabel> labels_;
  std::vector<KnownStack> stacks_;
  std::vector<KnownCallers> callers_;
  std::vector<FrameId> converted_;
  // The profile's size is checked after so many frames, or after so many bytes of new names.
  u64 frames_between_checks_, unchecked_frames_ = 0, checked_text_bytes_ = 0;
  u32 checks_to_skip_ = 0;
  Charge charge_;
};

}  // namespace pipex::pipeline
