#pragma once

#include "pipeline/profile/profile_copier.h"

namespace pipex::pipeline {

// Extracts sub-profiles that each hold some of a profile's events. Each extraction takes time
// proportional to the size of the sub-profile.
class EventParts {
 public:
  explicit EventParts(const Profile& profile);

  std::size_t entry_count(std::span<const u32> events) const;
  // The events are numbered from zero, in the given order.
  Profile of(std::span<const u32> events);

 private:
  const Profile& profile_;
  ProfileCopier copier_;
  std::vector<std::vector<u32>> entries_, dropped_callers_;  // By event.
};

}  // namespace pipex::pipeline
