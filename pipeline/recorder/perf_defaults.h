#pragma once

#include "pipeline/core/thread_state.h"
#include "pipeline/recorder/perf_flags.h"

namespace pipex::pipeline {

// The flags, and what gives whole stacks, names of generated code and waits unless they say
// otherwise. Throws if waits cannot be recorded with them.
PerfFlags with_defaults(const PerfFlags& flags, Weighing weighing);
// The flags with these tracepoints, unless perf would then miss some of their hits.
PerfFlags with_tracepoints(PerfFlags flags, const std::vector<std::string>& names);

// The largest buffer for each CPU, in bytes, that this process can count on locking.
u64 lockable_buffer_size();

}  // namespace pipex::pipeline
