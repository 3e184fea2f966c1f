#include "pipeline/views/report/frame_classes.h"

#include "pipeline/io/files.h"

namespace pipex::pipeline {
ProfileFrame FrameClasses::key_without_source(const ProfileFrame& frame) const {
  ProfileFrame key;
  if (parts_.has_any({FramePart::module, FramePart::function}))
    key.module = profile_.module_of(frame).name;
  if (parts_.has(FramePart::function)) {
    key.function = frame.function;
    key.function_start = frame.function_start;
    key.is_inlined = frame.is_inlined;
    if (frame.function == 0 || parts_.has(FramePart::address)) key.offset = frame.offset;
  }
  return key;
}

u32 FrameClasses::classify(FrameId id) {
  // Frames are asked for in about the order of their numbers.
  constexpr FrameId kLookAhead = 12;
  if (id + kLookAhead < known_.size())
    classes_.prefetch(key_without_source(profile_.frames[id + kLookAhead]));
  const ProfileFrame& frame = profile_.frames[id];
  ProfileFrame key = key_without_source(frame);
  if (parts_.has(FramePart::size)) key.line = frame.function == 0 ? 0 : profile_.extent_of(id).size;
  if (parts_.has(FramePart::line)) {
    key.file = sources_.intern(source_line_text(profile_, frame, parts_));
  } else if (parts_.has(FramePart::file)) {
    const std::string_view path = profile_.texts[frame.file];
    key.file = sources_.intern(parts_.has(FramePart::directory) ? path : base_name_of(path));
  }
  return classes_.intern(key, id);
}

std::vector<std::function<u64(u32)>> FrameClasses::sort_keys() const {
  return {[this, ranks = profile_.texts.ranks()](u32 number) {
            return u64{ranks[classes_[number].module]} << 32 | ranks[classes_[number].function];
          },
          [this, ranks = sources_.ranks()](u32 number) {
            return u64{ranks[classes_[number].file]} << 32 | classes_[number].function_start;
          },
          [this](u32 number) { return classes_[number].offset; }};
}
}  // namespace pipex::pipeline
