#pragma once

#include "pipeline/core/messages.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {

// Says what a recording that has been read lost, lacks, or holds in vain.
void warn_of_recording(const Recording& recording, Messages& messages);

}  // namespace pipex::pipeline
