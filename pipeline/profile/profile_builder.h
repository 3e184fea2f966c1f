#pragma once

#include "pipeline/profile/reshaper.h"
#include "pipeline/profile/shrink_profile.h"
#include "pipeline/profile/timeline.h"

namespace pipex::pipeline {

// Fills a profile from any source, reshapes it, and keeps it to its quota. The caller makes the
// labels and frames. Stacks and entries wait for `commit`, so that their cache misses overlap; they
// are numbered as they would be one by one.
class ProfileBuilder {
 public:
  struct Options {
    Details details = {};
    bool keeps_timeline = false;
    ShrinkOptions shrinking = {};
    bool keeps_time_bins = false;

    bool keeps_times() const { return keeps_timeline || keeps_time_bins; }
  };

  // These stand for what has been added, until the next commit.
  enum class Callers : u32 { none };
  enum class Entry : u32 {};

  // If the profile is reshaped, the selection's DSOs and symbols apply to the reshaped stacks. They
  // are then taken out of `selection`.
  ProfileBuilder(MemoryBudget& budget, Options options, const Reshaping& reshaping,
                 Selection& selection);

  // What the caller must tell apart, which reshaping may have added to.
  Details details() const { return options_.details; }
  const Options& options() const { return options_; }
  Profile& profile() { return profile_; }
  const Timeline& timeline() const { return timeline_; }
  const Reshaper* reshaper() const { return reshaper_.get(); }

  // Frames are root first.
  Callers add_callers(std::span<const FrameId> frames) {
    add_extension(new_callers_, frames, callers_.size());
    return add_callers(StackId{0});
  }
  Callers add_callers(StackId known) {
    callers_.push_back(known);
    return static_cast<Callers>(callers_.size() - 1);
  }
  // Its stack is the callers and then `top`.
  Entry add_entry(u32 label, FrameId leaf, Callers callers, std::span<const FrameId> top) {
    add_extension(new_tops_, top, entries_.size());
    entries_.emplace_back().entry = {label, leaf, static_cast<u32>(callers)};
    return static_cast<Entry>(entries_.size() - 1);
  }
  void add_weight(Entry entry, const Weight& weight) {
    entries_[static_cast<u32>(entry)].weight += weight;
  }
  // For the timeline. The period of a moment that lasts is its length.
  void add_moment(Entry entry, u64 time, u64 period, bool lasts) {
    moments_.push_back({time, period, entry, lasts});
  }
  void set_first_sample_time(u64 time) { timeline_.first_sample_time = time; }
  std::size_t waiting_frames() const { return frames_.size() + entries_.size(); }

  // `visit` may ask for the stacks of the callers.
  void commit(const std::function<void()>& visit = {});
  StackId stack_of(Callers callers) const { return callers_[static_cast<u32>(callers)]; }

  // The rest is for when nothing waits. Those that return true have renumbered the profile.
  bool is_over_quota() const;
  bool keep_to_quota();
  // For a change that the caller has made. It gives the new number of each entry.
  void renumber(const std::vector<u32>& new_ids) { timeline_.renumber(new_ids); }
  // Must come last.
  void finish();
  void clear();

 private:
  // Some frames that are being added to a stack.
  struct Extension {
    u32 next, end;  // In `frames_`.
    u32 stack;      // In `callers_`, or in `entries_`.
  };
  struct WaitingEntry {
    ProfileEntry entry;  // Its stack is a number in `callers_` at first.
    Weight weight;
  };
  struct WaitingMoment {
    u64 time, period;
    Entry entry;
    bool lasts;
  };

  void add_extension(std::vector<Extension>& to, std::span<const FrameId> frames,
                     std::size_t stack) {
    if (frames.empty()) return;
    const auto first = static_cast<u32>(frames_.size());
    for (const FrameId frame : frames) frames_.push_back(frame);
    to.emplace_back() = {first, static_cast<u32>(frames_.size()), static_cast<u32>(stack)};
  }
  void add_to_bins(const WaitingMoment& moment, u32 entry);
  void update_charge() { charge_.set(profile_.memory_use() + timeline_.bins.memory_use()); }
  template <class StackAt>
  void extend(std::vector<Extension>& extensions, StackAt stack_at);

  MemoryBudget& budget_;
  Options options_;
  std::shared_ptr<Reshaper> reshaper_;
  Profile profile_;
  Timeline timeline_;

  std::vector<FrameId> frames_;
  std::vector<StackId> callers_{0};
  std::vector<WaitingEntry> entries_;
  std::vector<Extension> new_callers_, new_tops_;
  std::vector<WaitingMoment> moments_;
  std::vector<StackNode> nodes_;
  std::vector<ProfileEntry> keys_;
  std::vector<u32> ids_;
  Charge charge_;
};

}  // namespace pipex::pipeline
