#include "pipeline/report/frame_classes.h"

#include "pipeline/io/files.h"
#include "pipeline/report/columns.h"

namespace pipex::pipeline {
u32 FrameClasses::classify(FrameId id) {
  const ProfileFrame& frame = profile_.frames[id];
  const auto has = [this](u32 part) { return (parts_ & part) != 0; };
  ProfileFrame key;
  if (has(frame_part::kModule | frame_part::kFunction)) key.module = profile_.module_of(frame).name;
  if (has(frame_part::kFunction)) {
    key.function = frame.function;
    key.function_start = frame.function_start;
    key.is_inlined = frame.is_inlined;
    if (frame.function == 0 || has(frame_part::kAddress)) key.offset = frame.offset;
  }
  if (has(frame_part::kLine)) {
    key.file = sources_.intern(source_line_text(profile_, frame));
  } else if (has(frame_part::kFile)) {
    key.file = sources_.intern(base_name_of(profile_.texts[frame.file]));
  }
  return classes_.intern(key, id);
}

std::strong_ordering FrameClasses::compare(u32 left, u32 right) const {
  const ProfileFrame& first = classes_[left];
  const ProfileFrame& second = classes_[right];
  if (first.module != second.module) return profile_.texts[first.module] <=> profile_.texts[second.module];
  if (first.function != second.function) return profile_.texts[first.function] <=> profile_.texts[second.function];
  if (first.file != second.file) return sources_[first.file] <=> sources_[second.file];
  return std::tie(first.offset, first.function_start, first.is_inlined) <=> std::tie(second.offset, second.function_start, second.is_inlined);
}
}  // namespace pipex::pipeline
