#pragma once

#include "pipeline/profile/event_choice.h"
#include "pipeline/profile/time_bins.h"

namespace pipex::pipeline {

// A short span in which a function, with its callees, takes far more than it usually does.
struct Spike {
  static constexpr Details kDetails{Detail::comm, Detail::thread, Detail::stacks,
                                    Detail::names_only};

  // As `--time` takes it.
  std::string time_range() const;

  std::string name, whole_name, module;
  std::vector<std::string> path = {};  // The heaviest that leads to it, from the root.
  u64 start_ns = 0, duration_ns = 0;   // From the first sample.
  u64 period = 0, usual_period = 0;    // In the span, and in as long a span elsewhere.
  // If it was on one of several threads.
  std::optional<i32> tid = {};
  std::string comm = {};
};

struct Spikes {
  static constexpr std::size_t kMost = 100;

  // docs/time.md has the rule.
  Spikes(const Profile& profile, const TimeBins& bins, const EventChoice& events);

  std::vector<Spike> list;  // The largest ones, in the order of time.
  bool is_cut = false;      // There were more.
  u64 bin_ns = 0;           // Shorter ones may be missed.
};

}  // namespace pipex::pipeline
