#pragma once

#include "pipeline/core/thread_state.h"
#include "pipeline/recorder/perf_flags.h"

namespace pipex::pipeline {

// The flags, and what gives whole stacks, names of generated code and waits unless they say
// otherwise. Throws if waits cannot be recorded with them.
// `tracepoints` are those that waits need besides.
PerfFlags with_defaults(const PerfFlags& flags, Weighing weighing,
                        const std::vector<std::string>& tracepoints = {});

// The largest buffer for each CPU, in bytes, that this process can count on locking.
u64 lockable_buffer_size();

}  // namespace pipex::pipeline
