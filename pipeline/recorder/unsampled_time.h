#pragma once

#include "pipeline/recorder/record_pump.h"

namespace pipex::pipeline {

struct EndedRecording {
  const RecordRequest& request;
  const EventPlan& plan;
  const OpenEvents& events;
  const RecordPump& pump;
  bool has_command_ended;
};

// Warns of CPU time that the kernel took no samples of, since the shares then mislead.
void warn_of_unsampled_time(const EndedRecording& recording, Messages& messages);

}  // namespace pipex::pipeline
