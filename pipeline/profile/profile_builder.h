#pragma once
#include "pipeline/profile/profile.h"
#include "pipeline/profile/timeline.h"
#include "pipeline/session.h"

namespace pipex::pipeline {
// Adds resolved samples to a profile, and prunes it when it outgrows its share of the budget.
class ProfileBuilder {
 public:
  // `details` are bits from the namespace `detail`.
  ProfileBuilder(Session& session, u32 details, bool keeps_timeline = false);

  void add(std::span<const Sample> samples);
  const Profile& profile() const { return profile_; }
  const Timeline& timeline() const { return timeline_; }
  void clear();
  // Frees what only speeds up adding.
  void forget_conversions();

 private:
  // What a location became, and the entry that it was last the leaf of.
  struct Converted {
    FrameId leaf = 0;
    u32 first_frame = 0;
    u32 label = ~u32{0};
    StackId callers = 0;
    u32 entry = 0;
  };
  // What a whole stack came to, by a hash of its locations. Most stacks have been seen before, and
  // this spares a chain of cache misses through the trie.
  struct KnownStack {
    u64 hash;
    StackId stack;
    u32 check;  // More of the hash: with 96 bits, a collision is out of reach.
  };
  struct Step {
    u64 address;
    LocationId location;
    StackId stack;
  };
  // A thread's next sample mostly has the label and the outer frames of its last one.
  struct RecentThread {
    u32 serial = 0, label = 0;
    i32 pid = 0, cpu = 0;
    u16 attr = 0;
    std::vector<Step> steps;  // Root first.
  };

  bool wants(u32 detail) const { return (details_ & detail) != 0; }
  void look_ahead(std::span<const Sample> samples);
  KnownStack& slot_of(const KnownStack& key) const {
    return known_stacks_[(key.hash >> 32) & (known_stacks_.size() - 1)];
  }
  void add(const Sample& sample, const KnownStack& callers);
  void add_branches(const Sample& sample);
  Label label_of(const Sample& sample);
  Converted& converted(const Frame& frame) {
    Converted& known = converted_[frame.location];
    if (known.leaf == 0) [[unlikely]]
      convert(frame, known);
    return known;
  }
  void convert(const Frame& frame, Converted& result);
  FrameId leaf_of(const Frame& frame);
  StackId callers_of(const Sample& sample, const KnownStack& key, std::vector<Step>& steps);
  StackId walk_trie(std::span<const Frame> frames, std::vector<Step>& steps);
  StackId push(StackId stack, const Frame& frame);
  void count(u32 entry, const Sample& sample, u64 period);
  void sum_pending();
  void keep_to_budget();

  Session& session_;
  u32 details_;
  bool keeps_timeline_;
  Profile profile_;
  Timeline timeline_;
  u64 generation_ = 0, added_ = 0;
  std::vector<Converted> converted_;  // By LocationId.
  std::vector<FrameId> frame_lists_;  // Outermost first, each list ended by zero.
  std::vector<u32> modules_;
  std::vector<std::pair<u32, u64>> pending_;  // Entries, and periods yet to be added to them.
  ZeroedArray<KnownStack> known_stacks_;
  std::vector<KnownStack> caller_keys_;  // For each sample of the batch.
  std::array<RecentThread, 64> recent_;
  Charge results_charge_, cache_charge_;
};
}  // namespace pipex::pipeline
