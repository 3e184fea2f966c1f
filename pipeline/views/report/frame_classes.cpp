#include "pipeline/views/report/frame_classes.h"

#include "pipeline/io/files.h"
#include "pipeline/views/report/columns.h"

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
