#pragma once

#include "pipeline/io/child_process.h"
#include "pipeline/recorder/record_pump.h"

namespace pipex::pipeline {

struct EndedRecording {
  const RecordRequest& request;
  const EventPlan& plan;
  const OpenEvents& events;
  const RecordPump& pump;
  std::optional<ChildExit> command;  // Set if the recording ended because the command did.
};

// Warns of CPU time that the kernel took no samples of, since the shares then mislead.
void warn_of_unsampled_time(const EndedRecording& recording, Messages& messages);

}  // namespace pipex::pipeline
