#pragma once
#include <functional>

#include "pipeline/profile/profile.h"

namespace pipex::pipeline {
// Numbers the frames of a profile so that those alike in some parts share a number.
class FrameClasses {
 public:
  // `parts` are bits from the namespace `frame_part`.
  FrameClasses(const Profile& profile, u32 parts)
      : profile_(profile), parts_(parts), known_(profile.frames.size(), kUnknown) {}

  u32 of(FrameId frame) {
    return known_[frame] != kUnknown ? known_[frame] : known_[frame] = classify(frame);
  }
  const ProfileFrame& example(u32 number) const { return profile_.frames[example_id(number)]; }
  FrameId example_id(u32 number) const { return classes_.value(number); }
  // Numbers to sort classes by, the first first. They go by names and addresses.
  std::vector<std::function<u64(u32 number)>> sort_keys() const;

 private:
  static constexpr u32 kUnknown = ~u32{0};
  u32 classify(FrameId id);

  const Profile& profile_;
  u32 parts_;
  std::vector<u32> known_;
  InternTable<ProfileFrame, FrameId> classes_;
  StringPool sources_;
};
}  // namespace pipex::pipeline
