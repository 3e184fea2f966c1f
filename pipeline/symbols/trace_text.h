#pragma once

#include "pipeline/symbols/locations.h"

namespace pipex::pipeline {

// The fields of a tracepoint sample, with the host's kernel functions named; empty for other
// samples.
std::string trace_text(const Event& sample, Recording& recording, Machine& host,
                       Locations& locations);

}  // namespace pipex::pipeline
