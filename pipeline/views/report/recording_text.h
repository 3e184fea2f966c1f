#pragma once
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
// What `report --header` prints. The full one has the machine's topology.
enum class HeaderDetail : u8 { usual, full };
std::string describe_header(const Recording& recording, HeaderDetail detail);
// What `report --stats` prints.
enum class EmptyEvents : u8 { skipped, shown };
std::string describe_tally(const Recording& recording, EmptyEvents empty);
}  // namespace pipex::pipeline
