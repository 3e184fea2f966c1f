#pragma once

#include <linux/perf_event.h>
#include <optional>

#include "pipeline/io/files.h"

// The system call, and what its errors mean.
namespace pipex::pipeline {

constexpr i32 kAllTasks = -1, kThisThread = 0, kAllCpus = -1;

// Empty on failure, and errno then says why.
UniqueFd open_event(const perf_event_attr& attr, i32 tid, i32 cpu);
// Throws std::runtime_error for an error of that call, naming the setting or the capability that
// would allow it.
[[noreturn]] void refuse_event(int error, const std::string& name, const perf_event_attr& attr,
                               i32 tid);

// A disabled event that counts nothing, on the recorder's clock. Any user may open it.
perf_event_attr dummy_attr();
bool may_sample_kernel(bool is_system_wide);
// The value of the sysctl "kernel.perf_event_NAME".
std::optional<i64> perf_setting(const std::string& name);
// The registers that unwinding needs on this machine. Zero if pipex cannot unwind here.
u64 user_register_mask();

}  // namespace pipex::pipeline
