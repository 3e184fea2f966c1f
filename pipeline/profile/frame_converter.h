#pragma once

#include "pipeline/profile/profile.h"
#include "pipeline/symbols/location.h"

namespace pipex::pipeline {

// Turns locations into the frames of a profile, each once.
class FrameConverter {
 public:
  FrameConverter(Details details, Profile& profile) : details_(details), profile_(profile) {}

  // Starts fetching what converting this frame will read.
  void prefetch(const Frame& frame) const {
    if (!is_mapped(frame))
      return profile_.frames.prefetch_unmapped(unmapped_offset(frame), frame.mode);
    frame.location_number < converted_.size()
        ? formats::prefetch(&converted_[frame.location_number])
        : formats::prefetch(frame.location);
  }

  // The outer function.
  FrameId leaf_of(const Frame& frame) {
    return is_mapped(frame)
               ? converted(frame).leaf
               : profile_.frames.intern_unmapped(unmapped_offset(frame), frame.mode, frame.address);
  }
  // The frame for the data address that a sample accessed. Data without a symbol is identified by
  // its virtual address, since the heap and the stack have no file offset.
  FrameId data_of(const Frame& frame);
  // Appends the outer function, and then those that are inlined there.
  void append_frames(const Frame& frame, std::vector<FrameId>& to) {
    if (!is_mapped(frame)) return to.push_back(leaf_of(frame));
    const Converted& known = converted(frame);
    if (known.frame_count == 0) return to.push_back(known.leaf);
    for (u32 i = 0; i < known.frame_count; ++i) to.push_back(frame_lists_[known.first_frame + i]);
  }

  // Needed when the profile is renumbered, and for frames from another table of locations.
  void forget();
  u64 memory_use() const;

 private:
  struct Converted {
    FrameId leaf = 0;
    u32 first_frame = 0, frame_count = 0;  // None if the leaf is all.
  };

  const Converted& converted(const Frame& frame) {
    while (converted_.size() <= frame.location_number) converted_.push_back({});
    Converted& known = converted_[frame.location_number];
    if (known.leaf == 0) [[unlikely]]
      known = convert(frame);
    return known;
  }
  u64 unmapped_offset(const Frame& frame) const {
    return details_.has(Detail::names_only) ? 0 : frame.address;
  }
  Converted convert(const Frame& frame);
  u32 module_of(const Module& module);
  StringId text(const Name* name);

  Details details_;
  Profile& profile_;
  BlockVector<Converted> converted_;  // By the number of a location.
  std::vector<FrameId> frame_lists_;
  // By the numbers that the locations use. Zero until converted.
  std::vector<u32> modules_;
  std::vector<StringId> texts_;
};

}  // namespace pipex::pipeline
