#pragma once

#include "pipeline/profile/profile.h"
#include "pipeline/symbols/locations.h"

namespace pipex::pipeline {

// Turns locations into the frames of a profile, each once.
class FrameConverter {
 public:
  FrameConverter(const Locations& locations, Details details, Profile& profile)
      : locations_(locations), details_(details), profile_(profile) {}

  // Catches up with the locations, and must precede the rest whenever they may have changed.
  // Returns whether they have started afresh.
  bool follow_locations();
  // Starts fetching what converting these will read.
  void prefetch(std::span<const Frame> frames) const;

  // The outer function.
  FrameId leaf_of(const Frame& frame) {
    return frame.location == kUnmapped ? profile_.frames.intern(unmapped(frame), frame.address)
                                       : converted(frame).leaf;
  }
  // What a sample touched. Data with no name goes by its address, since a heap or a stack has no
  // file to be an offset in.
  FrameId data_of(const Frame& frame);
  // Appends the outer function, and then those that are inlined there.
  void append_frames(const Frame& frame, std::vector<FrameId>& to) {
    if (frame.location == kUnmapped) return to.push_back(leaf_of(frame));
    const Converted& known = converted(frame);
    if (known.frame_count == 0) return to.push_back(known.leaf);
    for (u32 i = 0; i < known.frame_count; ++i) to.push_back(frame_lists_[known.first_frame + i]);
  }

  // Needed when the profile is renumbered.
  void forget();
  u64 memory_use() const;

 private:
  struct Converted {
    FrameId leaf = 0;
    u32 first_frame = 0, frame_count = 0;  // None if the leaf is all.
  };

  const Converted& converted(const Frame& frame) {
    Converted& known = converted_[frame.location];
    if (known.leaf == 0) [[unlikely]]
      known = convert(frame);
    return known;
  }
  ProfileFrame unmapped(const Frame& frame) const {
    return {.offset = details_.has(Detail::names_only) ? 0 : frame.address, .mode = frame.mode};
  }
  Converted convert(const Frame& frame);
  ProfileFrame outer_frame(const Frame& frame, u32 module, StringId function) const;
  u32 module_of(const Location& location);
  StringId text(StringId id);

  const Locations& locations_;
  Details details_;
  Profile& profile_;
  u64 generation_ = 0;
  BlockVector<Converted> converted_;  // By LocationId.
  std::vector<FrameId> frame_lists_;
  // By the numbers that the locations use. Zero until converted.
  std::vector<u32> modules_;
  std::vector<StringId> texts_;
};

}  // namespace pipex::pipeline
