#include "pipeline/recorder/scheduler_tracepoints.h"

#include <fmt/core.h>
#include <linux/mount.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "formats/perf/tracepoints.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/io/file_state.h"
#include "pipeline/recorder/open_event.h"

namespace pipex::pipeline {
namespace {

// perf would mount tracefs for good. This mount has no place in the tree, and ends with the
// descriptor. It needs CAP_SYS_ADMIN and Linux 5.2.
UniqueFd mount_own_tracefs() {
  const UniqueFd context(static_cast<int>(::syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC)));
  if (!context ||
      ::syscall(SYS_fsconfig, context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) != 0)
    return {};
  return UniqueFd(
      static_cast<int>(::syscall(SYS_fsmount, context.get(), FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY)));
}

bool is_in_first_pid_namespace() {
  constexpr u64 kFirst = 0xeffffffc;
  const FileState own = file_state("/proc/self/ns/pid");
  return !own.exists() || own.identity.inode == kFirst;
}

bool may_record_tracepoint(u64 id) {
  perf_event_attr attr = dummy_attr();
  attr.type = PERF_TYPE_TRACEPOINT;
  attr.config = id;
  attr.exclude_kernel = 0;
  attr.sample_period = 1;
  attr.sample_type = PERF_SAMPLE_RAW;
  return static_cast<bool>(open_event(attr, kAllTasks, ::sched_getcpu()));
}

}  // namespace

SchedulerTracepoints SchedulerTracepoints::find() {
  std::string events = "/sys/kernel/tracing/events/";
  UniqueFd mount;
  if (::access(events.c_str(), X_OK) != 0) {
    mount = mount_own_tracefs();
    events = mount ? fmt::format("/proc/self/fd/{}/events/", mount.get())
                   : "/sys/kernel/debug/tracing/events/";
  }
  SchedulerTracepoints found;
  std::vector<std::string> texts;
  for (const std::string_view name : {"sched_waking", "sched_switch"}) {
    // sched_waking has TIDs of the initial PID namespace. In any other namespace, sched_switch
    // samples are needed to map them to local TIDs.
    const bool is_wake_up = name == "sched_waking";
    if (!is_wake_up && is_in_first_pid_namespace()) break;
    const std::string directory = fmt::format("{}sched/{}/", events, name);
    const auto id = formats::parse_number<u64>(formats::trimmed(read_small_file(directory + "id")));
    if (!id || !may_record_tracepoint(*id)) return {};
    found.tracepoints.push_back({fmt::format("sched:{}", name), *id, is_wake_up});
    texts.push_back(read_small_file(directory + "format"));
  }
  found.tracing_data = formats::Tracepoints::encode(
      "sched", texts, read_small_file(events + "header_page"), static_cast<u32>(::getpagesize()));
  return found;
}

}  // namespace pipex::pipeline
