#pragma once

#include "pipeline/recorder/record_pump.h"

namespace pipex::pipeline {

// In nanoseconds.
struct CpuTimes {
  u64 whole = 0, in_kernel = 0;
};
// Of the children that have been waited for, also by a shell that then became this process.
CpuTimes cpu_times_of_children();

struct EndedRecording {
  const RecordRequest& request;
  const EventPlan& plan;
  const OpenEvents& events;
  const RecordPump& pump;
  bool has_command_ended;
  CpuTimes of_earlier_children;
};

// Warns of CPU time that the kernel took no samples of, since the shares then mislead.
void warn_of_unsampled_time(const EndedRecording& recording, Messages& messages);

}  // namespace pipex::pipeline
