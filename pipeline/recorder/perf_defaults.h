#pragma once

#include "pipeline/core/thread_state.h"
#include "pipeline/recorder/perf_flags.h"

namespace pipex::pipeline {

// Returns `flags` plus defaults for complete stacks, JIT symbols and off-CPU time, where `flags`
// does not set them. Throws if off-CPU time cannot be recorded with these flags.
PerfFlags with_defaults(const PerfFlags& flags, Weighing weighing);
// The flags with these tracepoints, unless perf would then miss some of their hits.
PerfFlags with_tracepoints(PerfFlags flags, const std::vector<std::string>& names);

// The largest buffer for each CPU, in bytes, that this process can count on locking.
u64 lockable_buffer_size();

}  // namespace pipex::pipeline
