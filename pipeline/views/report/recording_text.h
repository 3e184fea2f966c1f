#pragma once
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
// What `report --header` prints.
std::string describe_header(const Recording& recording);
// What `report --stats` prints.
std::string describe_tally(const Recording& recording);
}  // namespace pipex::pipeline
