#pragma once

#include "pipeline/profile/profile_copier.h"

namespace pipex::pipeline {

// Cuts a profile into those of some of its events, each in a time that goes by its own size.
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
