#pragma once

#include "pipeline/core/recent_cache.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/profile/entry_batch.h"
#include "pipeline/profile/pruning.h"
#include "pipeline/profile/timeline.h"

namespace pipex::pipeline {

// Adds samples to a profile, and prunes it when it outgrows its memory quota.
class ProfileBuilder {
 public:
  struct Parts {
    Recording& recording;
    TaskLookup& tasks;
    Locations& locations;
    MemoryBudget& budget;
    Messages& messages;
  };
  struct Options {
    Details details = {};
    bool keeps_timeline = false;
    PruningRules pruning = {};
    Weighing weighing = Weighing::periods;  // Otherwise all samples are of one event.
  };
  // Whose samples they are.
  struct SampleOwner {
    std::string_view comm;
    i32 pid = 0, tid = 0, cpu = 0;
    u16 attr = 0;
  };
  // The profile's size is checked at least this often.
  static constexpr std::size_t kMostAtOnce = 256;
  static constexpr u64 kMostBytesAtOnce = 128 * kKiB;  // As Locations::cost_of counts them.

  ProfileBuilder(const Parts& parts, const Options& options);
  const Options& options() const { return options_; }

  // Samples in time order. CountedAdder takes those that were counted.
  void add(std::span<const Sample> samples);

  // For samples that count only towards the total.
  void add_left_out(u16 attr, Weight weight) { profile_.total_of(event_of(attr)) += weight; }
  bool has_samples() const {
    return std::ranges::any_of(profile_.totals,
                               [](const Weight& total) { return total.samples > 0; });
  }

  // The profile so far, with what the recording now says of its events.
  Profile& described_profile();
  const Timeline& timeline() const { return timeline_; }
  void clear();
  // Frees what only speeds up adding.
  void forget_conversions();

 private:
  friend class CountedAdder;
  struct LabelKey {
    u32 thread_serial;
    i32 pid, cpu;
    u32 attr;
  };
  // A hash of the locations of a sample's callers. With 96 bits, a collision is out of reach.
  struct CallersKey {
    std::array<u32, 3> hash;
  };
  struct Waiting {
    const Sample* sample;
    CallersKey key = {};
    StackId callers = 0;
    bool are_callers_new = false;
  };

  static u16 event_of(u16 attr) { return attr < kFirstWeighedAttr ? attr : 0; }
  bool wants(Detail detail) const { return options_.details.has(detail); }
  void describe();
  void begin_adding();
  void add_plain(std::span<const Sample> samples);
  void add_branches(const Sample& sample);
  CallersKey key_of(std::span<const Frame> callers) const;
  u32 label_id_of(const Sample& sample);
  Label label_of(const SampleOwner& owner);
  Label label_of(const Sample& sample);
  void note_time(const Sample& sample, u32 entry);

  // Returns the new number of each entry, if it had to prune.
  std::optional<std::vector<u32>> keep_to_budget();

  Parts parts_;
  Options options_;
  Profile profile_;
  Timeline timeline_;
  FrameConverter converter_;
  EntryBatch batch_;

  std::size_t unchecked_samples_ = 0;
  u64 unchecked_bytes_ = 0;

  std::vector<Waiting> waiting_;
  std::vector<Frame> leaves_;
  RecentCache<LabelKey, u32> known_labels_;
  RecentCache<CallersKey, StackId> known_callers_;
  Charge results_charge_, cache_charge_;
};

}  // namespace pipex::pipeline
