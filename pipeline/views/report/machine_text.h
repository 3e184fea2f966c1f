#pragma once

#include "pipeline/recording/recording.h"

namespace pipex::pipeline {

// Whether a header feature is one of the long ones, which only -I shows.
bool is_topology(u32 feature);
// The lines of a header for a feature that describes the hardware or its clocks; nothing for any
// other. Throws DecodeError.
std::optional<std::vector<std::string>> machine_lines(const Recording& recording, u32 feature,
                                                      Bytes body);

}  // namespace pipex::pipeline
