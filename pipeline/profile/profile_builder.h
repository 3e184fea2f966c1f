#pragma once

#include <list>
#include <mutex>

#include "pipeline/profile/reshaper.h"
#include "pipeline/profile/shrink_profile.h"
#include "pipeline/profile/stack_batch.h"

namespace pipex::pipeline {

// Fills a profile from any source, reshapes it, and keeps it to its quota. One thread makes the
// labels and frames, and fills batches of stacks. Another may insert those meanwhile.
class ProfileBuilder {
 public:
  struct Options {
    Details details = {};
    bool keeps_timeline = false;
    ShrinkOptions shrinking = {};
    bool keeps_time_bins = false;

    bool keeps_times() const { return keeps_timeline || keeps_time_bins; }
  };

  // If the profile is reshaped, the selection's DSOs and symbols apply to the reshaped stacks. They
  // are then taken out of `selection`.
  ProfileBuilder(MemoryBudget& budget, Options options, const Reshaping& reshaping,
                 Selection& selection);

  // The details that the caller must supply: those requested, plus stacks if reshaping needs them.
  Details details() const { return options_.details; }
  const Options& options() const { return options_; }
  Profile& profile() { return profile_; }
  const Timeline& timeline() const { return timeline_; }
  const Reshaper* reshaper() const { return reshaper_.get(); }

  // The batch that is being filled.
  StackBatch& batch() { return open_.front(); }
  // Queues the current batch for `insert_queued`, and starts a new one.
  void queue_batch();
  // The only method that another thread may call meanwhile.
  void insert_queued();
  // Calls visit(batch) once for each that has been inserted, and makes it free for reuse.
  void take_inserted(const std::function<void(const StackBatch&)>& visit);
  // All three in turn.
  void commit(const std::function<void(const StackBatch&)>& visit = [](const StackBatch&) {});

  // Call the methods below only while no batch is queued. `keep_to_quota` returns true if it
  // renumbered the profile.
  void set_first_sample_time(u64 time) { timeline_.first_sample_time = time; }
  // The part of its quota that the profile has left, from 0 to 1.
  double free_part() const;
  bool is_over_quota() const;
  bool keep_to_quota();
  // For a change that the caller has made. It gives the new number of each entry.
  void renumber(const std::vector<u32>& new_ids) { timeline_.renumber(new_ids); }
  // Must come last.
  void finish();
  void clear();

 private:
  using Batches = std::list<StackBatch>;

  void update_frames_charge();
  void update_stacks_charge();

  MemoryBudget& budget_;
  Options options_;
  std::shared_ptr<Reshaper> reshaper_;
  Profile profile_;
  Timeline timeline_;
  Charge frames_charge_, stacks_charge_;  // One for each thread.

  Batches open_{1};  // All but the first are spare.
  std::mutex insert_mutex_;
  std::mutex queue_mutex_;  // For the two lists.
  Batches queued_, inserted_;
};

}  // namespace pipex::pipeline
