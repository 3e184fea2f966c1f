#include "pipeline/tables/report_options.h"

#include "pipeline/tables/frame_classes.h"

namespace pipex::pipeline {

ShrinkOptions shrink_options_for(const ReportOptions& options) {
  const FrameParts parts = frame_parts_of(options.order);
  const auto functions_of = [parts, shown = options.shown_symbols](const Profile& profile) {
    WorkerPool no_workers;
    const FrameClasses classes(profile, parts, no_workers);
    std::vector<u32> numbers(profile.frames.size());
    for (FrameId id = 1; id < numbers.size(); ++id) {
      if (profile.passes_symbol_filter(id, shown)) numbers[id] = classes.of(id);
    }
    return numbers;
  };
  return {.functions_of = functions_of,
          .tells_unnamed_apart = parts.has_any({FramePart::function, FramePart::line})};
}

}  // namespace pipex::pipeline
