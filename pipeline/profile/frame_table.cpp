#include "pipeline/profile/frame_table.h"

namespace pipex::pipeline {

FrameTable::FrameTable() {
  for (u16 mode = 0; mode <= formats::kCpuModeMask; ++mode)
    functions_.intern({.mode = formats::cpu_mode(mode)});
  places_.intern({.function = functions_.intern({.is_none = 1})});
}

FrameId FrameTable::intern(const ProfileFrame& frame, u64 address) {
  const u32 function = functions_.intern({.start = frame.function_start,
                                          .module = frame.module,
                                          .name = frame.function,
                                          .file = frame.file,
                                          .symbol = frame.symbol,
                                          .defining_file = frame.defining_file,
                                          .mode = frame.mode,
                                          .is_inlined = frame.is_inlined});
  if (frame.offset != 0 || frame.line != 0)
    return intern_place({frame.offset, function, frame.line}, address);
  FrameId& whole = functions_.value(function);
  return whole != 0 ? whole : whole = intern_place({.function = function}, address);
}

}  // namespace pipex::pipeline
