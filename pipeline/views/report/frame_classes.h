#pragma once

#include <functional>

#include "pipeline/views/report/columns.h"

namespace pipex::pipeline {

// Numbers the frames of a profile so that those alike in some parts share a number.
class FrameClasses {
 public:
  FrameClasses(const Profile& profile, FrameParts parts)
      : profile_(profile), parts_(parts), known_(profile.frames.size()) {}

  u32 of(FrameId frame) {
    if (known_[frame] == 0) [[unlikely]]
      known_[frame] = classify(frame) + 1;
    return known_[frame] - 1;
  }
  const ProfileFrame& example(u32 number) const { return profile_.frames[example_id(number)]; }
  FrameId example_id(u32 number) const { return classes_.value(number); }
  void prefetch(u32 number) const { formats::prefetch(&classes_.value(number)); }
  // Numbers to sort classes by, the first first. They go by names and addresses.
  std::vector<std::function<u64(u32 number)>> sort_keys() const;

 private:
  u32 classify(FrameId id);
  ProfileFrame key_without_source(const ProfileFrame& frame) const;

  const Profile& profile_;
  FrameParts parts_;
  std::vector<u32> known_;  // Each frame's class plus one, once it has one.
  InternTable<ProfileFrame, FrameId> classes_;
  StringPool sources_;
};

}  // namespace pipex::pipeline
