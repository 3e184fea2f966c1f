#pragma once

#include "pipeline/profile/profile.h"
#include "pipeline/profile/timeline.h"

namespace pipex::pipeline {

struct SingleWait {
  static constexpr Details kDetails{Detail::comm, Detail::thread, Detail::stacks,
                                    Detail::names_only};

  u64 start = 0, duration_ns = 0;
  u32 entry = 0;
};

// The longest first.
std::vector<SingleWait> longest_waits(const Profile& profile, const Timeline& timeline,
                                      std::size_t count);

}  // namespace pipex::pipeline
