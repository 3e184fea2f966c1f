#include "pipeline/io/this_machine.h"

#include <fmt/core.h>
#include <link.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <memory>

#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/io/file_state.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
utsname system_names() {
  utsname names{};
  ::uname(&names);
  return names;
}

formats::BuildId build_id_in(const std::string& notes_path) {
  return formats::BuildId::from_notes(formats::as_bytes(read_small_file(notes_path)));
}

u64 inode_at(const std::string& path) { return file_state(path).identity.inode; }
}  // namespace

std::string running_kernel_release() { return system_names().release; }
std::string running_host_name() { return system_names().nodename; }
std::string running_architecture() { return system_names().machine; }
formats::BuildId running_kernel_build_id() { return build_id_in("/sys/kernel/notes"); }

formats::BuildId running_module_build_id(const std::string& name) {
  return build_id_in(fmt::format("/sys/module/{}/notes/.note.gnu.build-id", name));
}

Buffer running_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands the address over as a number.
  const auto* image = reinterpret_cast<const std::byte*>(::getauxval(AT_SYSINFO_EHDR));
  if (image == nullptr) return {};
  const auto header = formats::load<ElfW(Ehdr)>(image);  // The section headers come last.
  return {image, image + header.e_shoff + u64{header.e_shnum} * header.e_shentsize};
}

bool is_our_mount_namespace(u64 inode) { return inode == inode_at("/proc/self/ns/mnt"); }

bool is_in_other_mount_namespace(i32 pid) {
  const u64 inode = inode_at(fmt::format("/proc/{}/ns/mnt", pid));
  return inode != 0 && !is_our_mount_namespace(inode);
}

i32 innermost_pid(i32 pid) {
  const std::string status = read_small_file(fmt::format("/proc/{}/status", pid));
  for (const auto line : formats::split(status, "\n")) {
    if (line.starts_with("NSpid:"))
      return formats::parse_number<i32>(formats::split(line, " \t").back()).value_or(pid);
  }
  return pid;
}

std::optional<RunningProcess> running_process(i32 pid) {
  constexpr std::size_t kStartField = 19;  // After the name, which may hold blanks.
  const std::string folder = fmt::format("/proc/{}", pid);
  const std::string line = read_small_file(folder + "/stat");
  const auto fields = formats::split(std::string_view(line).substr(line.rfind(')') + 1), " ");
  const FileState state = file_state(folder);
  if (fields.size() <= kStartField || fields[0] == "Z" || !state.exists()) return std::nullopt;
  const i64 ticks = formats::parse_number<i64>(fields[kStartField]).value_or(0);
  return RunningProcess{time_on(CLOCK_REALTIME) - time_on(CLOCK_BOOTTIME) +
                            ticks * (i64{kSecond} / ::sysconf(_SC_CLK_TCK)),
                        state.owner};
}

i64 time_on(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return nanoseconds_of(time);
}

// No system call reads perf's clock. But mapping an event's ring buffer makes the event write an
// MMAP record, which has a timestamp from that clock.
std::optional<i64> measure_perf_clock_lead() {
  perf_event_attr attr{};
  attr.size = sizeof(attr);
  attr.type = PERF_TYPE_SOFTWARE;
  attr.config = PERF_COUNT_SW_DUMMY;
  attr.sample_type = PERF_SAMPLE_TIME;
  attr.mmap_data = attr.sample_id_all = attr.exclude_kernel = attr.exclude_hv = 1;
  const UniqueFd event(
      static_cast<int>(::syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  if (!event) return std::nullopt;
  const auto page = static_cast<std::size_t>(::getpagesize());
  // Read before the mmap, so that a delay overstates the lead. Records then seem earlier, and a
  // file that changed after them is never taken as unchanged.
  const i64 monotonic = time_on(CLOCK_MONOTONIC);
  void* mapped = ::mmap(nullptr, 2 * page, PROT_READ, MAP_SHARED, event.get(), 0);
  if (mapped == MAP_FAILED) return std::nullopt;
  const std::shared_ptr<void> unmaps(mapped, [page](void* start) { ::munmap(start, 2 * page); });
  const auto* record = static_cast<const std::byte*>(mapped) + page;
  const auto header = formats::load<perf_event_header>(record);
  if (header.type != PERF_RECORD_MMAP || header.size > page) return std::nullopt;
  return formats::load<i64>(record + header.size - sizeof(i64)) - monotonic;
}
}  // namespace pipex::pipeline
