#pragma once

#include <string>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// The scheduler's tracepoints that show who wakes whom. It is empty unless this user may record
// them.
struct SchedulerTracepoints {
  struct Tracepoint {
    std::string name;  // As perf has it.
    u64 id;
    bool is_wake_up;  // Else it is the switch, which is needed in a PID namespace.
  };

  static SchedulerTracepoints find();

  std::vector<Tracepoint> tracepoints;
  Buffer tracing_data;  // Their formats, as a recording holds them.
};

}  // namespace pipex::pipeline
