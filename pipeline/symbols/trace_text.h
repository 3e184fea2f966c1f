#pragma once

#include <string>

#include "pipeline/symbols/locations.h"

namespace pipex::pipeline {

// Prints the fields of tracepoint samples, with the host's kernel functions named. Safe from any
// thread.
class TraceText {
 public:
  TraceText(Recording& recording, Locations& locations)
      : recording_(recording), locations_(locations) {}

  // Empty for other samples.
  std::string of(const SampledThread& thread, const Sample& sample);

 private:
  Recording& recording_;
  Locations& locations_;
  std::mutex mutex_;  // For libtraceevent.
};

}  // namespace pipex::pipeline
