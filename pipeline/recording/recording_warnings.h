#pragma once

#include "pipeline/core/messages.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {

// Call after reading. Warns about lost or missing data, and about data that pipex does not decode.
void warn_of_recording(const Recording& recording, Messages& messages);

}  // namespace pipex::pipeline
