#include "pipeline/recorder/open_event.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/syscall.h>

#include "formats/dwarf/unwind_step.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {
namespace {
std::string why_denied(int error, const perf_event_attr& attr, i32 tid) {
  const auto level = perf_setting("paranoid");
  if (!level && error == ENOSYS) return "the kernel was built without CONFIG_PERF_EVENTS";
  const i64 needed = tid == kAllTasks ? 0 : attr.exclude_kernel == 0 ? 1 : 2;
  if (error == EACCES && level > needed)
    return fmt::format(
        "kernel.perf_event_paranoid is {}. Run `sudo sysctl kernel.perf_event_paranoid={}`, or run "
        "as root or with CAP_PERFMON",
        *level, needed);
  if (error == EACCES && tid > 0)
    return fmt::format(
        "task {} belongs to another user, or may not be traced. Run as root, or with CAP_PERFMON "
        "and CAP_SYS_PTRACE",
        tid);
  return "a security policy forbids perf_event_open. A container needs `--cap-add PERFMON`, or a "
         "seccomp profile that allows that call";
}
}  // namespace

UniqueFd open_event(const perf_event_attr& attr, i32 tid, i32 cpu) {
  perf_event_attr copy = attr;  // The kernel may write its own size into it.
  return UniqueFd(
      static_cast<int>(::syscall(SYS_perf_event_open, &copy, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

void refuse_event(int error, const std::string& name, const perf_event_attr& attr, i32 tid) {
  std::string why = std::generic_category().message(error);
  if (error == EACCES || error == EPERM || error == ENOSYS) why = why_denied(error, attr, tid);
  if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV)
    why = "this machine cannot sample that event; virtual machines often have no hardware counters";
  if (error == EMFILE)
    why = "each thread needs descriptors for each CPU; raise `ulimit -Hn`, or record with -a";
  throw std::runtime_error(fmt::format("cannot record {}: {}", name, why));
}

perf_event_attr dummy_attr() {
  perf_event_attr attr{};
  attr.size = formats::Attr::kPortableSize;
  attr.type = PERF_TYPE_SOFTWARE;
  attr.config = PERF_COUNT_SW_DUMMY;
  attr.disabled = attr.exclude_kernel = attr.exclude_hv = attr.use_clockid = 1;
  attr.clockid = CLOCK_MONOTONIC;
  return attr;
}

bool may_sample_kernel(bool is_system_wide) {
  perf_event_attr attr = dummy_attr();
  attr.exclude_kernel = 0;
  return (is_system_wide ? open_event(attr, kAllTasks, ::sched_getcpu())
                         : open_event(attr, kThisThread, kAllCpus)) ||
         errno != EACCES;
}

std::optional<i64> perf_setting(const std::string& name) {
  return formats::parse_number<i64>(
      formats::trimmed(read_small_file("/proc/sys/kernel/perf_event_" + name)));
}

u64 user_register_mask() {
  const formats::Abi* abi = formats::Abi::find(running_architecture(), formats::Registers::kAbi64);
  if (abi == nullptr) return 0;
  u64 mask = u64{1} << abi->perf_program_counter;
  for (unsigned number = 0; number < abi->register_count; ++number)
    mask |= u64{1} << abi->perf_number.at(number);
  return mask;
}

}  // namespace pipex::pipeline
