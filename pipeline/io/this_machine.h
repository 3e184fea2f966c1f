#pragma once
#include <ctime>
#include <optional>
#include <string>

#include "formats/build_id.h"

// Facts about the machine that pipex runs on.
namespace pipex::pipeline {
std::string running_kernel_release();
std::string running_host_name();
std::string running_architecture();
formats::BuildId running_kernel_build_id();
// For a loaded module, named without brackets.
formats::BuildId running_module_build_id(const std::string& name);
// The image of the vdso in this process; empty if there is none.
Buffer running_vdso();
// Whether a live process sees other files than we do.
bool is_in_other_mount_namespace(i32 pid);
bool is_our_mount_namespace(u64 inode);
// The pid that a live process has in its own pid namespace, or `pid`.
i32 innermost_pid(i32 pid);

struct RunningProcess {
  i64 started_at_ns;  // Since 1970.
  u32 user;

  // Allows 30 ms of slack, since process start times and file times are only accurate to a tick.
  bool had_started_by(i64 file_time_ns) const { return file_time_ns > started_at_ns - 30'000'000; }
};
// Nothing if there is none, or it has exited.
std::optional<RunningProcess> running_process(i32 pid);

// Of a timespec or a statx_timestamp.
constexpr i64 nanoseconds_of(const auto& time) { return time.tv_sec * i64{kSecond} + time.tv_nsec; }
// In nanoseconds. Zero if there is no such clock.
i64 time_on(clockid_t clock);
inline u64 monotonic_time() { return static_cast<u64>(time_on(CLOCK_MONOTONIC)); }
// Of the calling thread, or with CLOCK_PROCESS_CPUTIME_ID of all threads.
inline double cpu_seconds(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  return static_cast<double>(time_on(clock)) / kSecond;
}
// How far the clock that perf uses by default is ahead of CLOCK_MONOTONIC. Nothing if this process
// may not open a perf event.
std::optional<i64> measure_perf_clock_lead();
}  // namespace pipex::pipeline
