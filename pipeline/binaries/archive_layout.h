#pragma once

#include "pipeline/binaries/dso.h"
#include "pipeline/recording/recording.h"

// Where an archive keeps the files that have no build ID. Paths and PIDs come again, so each
// recording has a folder of its own.
namespace pipex::pipeline {

// The folder name is a hash of header fields and event IDs that `inject` and `filter` preserve.
std::string folder_of_recording(const std::string& archive, const Recording& recording);
// The path of this recording's symlink to the archived binary. Recordings share the copy itself.
std::string link_to_binary(const std::string& archive, const Recording& recording, const Dso& dso);

}  // namespace pipex::pipeline
