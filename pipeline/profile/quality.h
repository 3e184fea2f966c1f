#pragma once

#include "formats/bytes.h"

namespace pipex::pipeline {

// Known data-quality problems of a profile. The counts cover the whole recording, not only the
// selected samples.
struct Quality {
  u64 lost_samples = 0;
  u64 kept_samples = 0;  // With context switches, which the kernel counts among the lost too.
  u64 cut_stacks = 0;    // Samples whose user stack ends before its root.
  bool is_damaged = false, was_throttled = false;

  // The part of all samples that was lost, from 0 to 1.
  double lost_part() const { return part_of(lost_samples, lost_samples + kept_samples); }
  double cut_part() const { return part_of(cut_stacks, kept_samples); }

  Quality& operator+=(const Quality& other) {
    lost_samples += other.lost_samples;
    kept_samples += other.kept_samples;
    cut_stacks += other.cut_stacks;
    is_damaged |= other.is_damaged;
    was_throttled |= other.was_throttled;
    return *this;
  }

 private:
  static double part_of(u64 part, u64 whole) {
    return part == 0       ? 0
           : part >= whole ? 1
                           : static_cast<double>(part) / static_cast<double>(whole);
  }
};

}  // namespace pipex::pipeline
