#pragma once

#include "pipeline/binaries/dso.h"
#include "pipeline/recording/recording.h"

// Where an archive keeps the files that have no build ID. Paths and PIDs come again, so each
// recording has a folder of its own.
namespace pipex::pipeline {

// What names it is kept by inject and filter.
std::string folder_of_recording(const std::string& archive, const Recording& recording);
// A link to the copy, which recordings share.
std::string link_to_binary(const std::string& archive, const Recording& recording, const Dso& dso);

}  // namespace pipex::pipeline
