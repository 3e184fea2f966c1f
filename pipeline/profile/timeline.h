#pragma once
#include <algorithm>

#include "pipeline/io/files.h"
#include "pipeline/profile/time_bins.h"

namespace pipex::pipeline {
// When the samples of a profile were taken, in the forms that its builder was asked for. The time
// of each one grows with the stream, so it is kept in a temporary file.
class Timeline {
 public:
  struct Moment {
    u64 time = 0;
    u64 entry : 32 = 0;
    u64 amount : 32 = 0;  // Its period; where waits are weighed, the microseconds that it lasted.
  };

  // An hour of microseconds. A longer time is split, and a larger period is cut.
  static constexpr u32 kMostAmount = 3'600'000'000;

  void add(Moment moment) {
    recent_.push_back(moment);
    if (recent_.size() == kBlockSize) store();
  }
  void add_lasting(u64 start, u64 nanoseconds, u32 entry);
  // After the profile was shrunk.
  void renumber(const std::vector<u32>& new_ids);
  void for_each_block(const std::function<void(std::span<const Moment>)>& visit) const;
  void for_each(const std::function<void(const Moment&)>& visit) const {
    for_each_block(
        [&visit](std::span<const Moment> block) { std::ranges::for_each(block, visit); });
  }

  TimeBins bins = TimeBins();
  u64 first_sample_time = 0;  // Of the recording, whatever was selected.

 private:
  static constexpr std::size_t kBlockSize = 16384;
  void store();
  void load(u64 block, std::vector<Moment>& moments) const;

  UniqueFd file_;
  u64 stored_blocks_ = 0;
  u64 final_blocks_ = 0;  // No renumbering changes these.
  std::vector<Moment> recent_;
};
}  // namespace pipex::pipeline
