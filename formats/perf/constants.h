#pragma once
#include <string_view>

#include "formats/bytes.h"

// The numbers of perf's format. They are spelled out because <linux/perf_event.h> describes the
// build machine's kernel, and recordings come from older and newer ones.
namespace pipex::formats {
enum class RecordType : u8 {
  mmap = 1,
  lost,
  comm,
  exit,
  throttle,
  unthrottle,
  fork,
  read,
  sample,
  mmap2,
  aux,
  itrace_start,
  lost_samples,
  context_switch,
  context_switch_cpu_wide,
  namespaces,
  ksymbol,
  bpf_event,
  cgroup,
  text_poke,
  aux_output_hw_id,
  callchain_deferred,
  attr = 64,
  event_type,
  tracing_data,
  build_id,
  finished_round,
  id_index,
  auxtrace_info,
  auxtrace,
  auxtrace_error,
  thread_map,
  cpu_map,
  stat_config,
  stat,
  stat_round,
  event_update,
  time_conv,
  feature,
  compressed,
  finished_init,
  compressed2,
  bpf_metadata,
  schedstat_cpu,
  schedstat_domain,
  // The last two are never in a stream.
  payload = 254,  // A piece of the bytes that follow an AUXTRACE record.
  unknown = 255,
};

constexpr RecordType record_type(u32 number) {
  const bool known = (number >= 1 && number <= static_cast<u32>(RecordType::callchain_deferred)) ||
                     (number >= 64 && number <= static_cast<u32>(RecordType::schedstat_domain));
  return known ? static_cast<RecordType>(number) : RecordType::unknown;
}

// Only the kernel's records have a time and an owning event.
constexpr bool is_from_kernel(RecordType type) { return type < RecordType::attr; }

struct RecordFormat {
  std::string_view name;    // After "PERF_RECORD_".
  u8 least_body_size;       // Of the fixed fields after the header, unless a decoder checks them.
  std::string_view layout;  // Of the body, as byte_order.cpp reads it.
};
const RecordFormat& record_format(RecordType type);
inline std::string_view record_name(RecordType type) { return record_format(type).name; }

constexpr std::size_t kRecordHeaderSize = 8;
// The whole of a record that the reader has checked.
inline Bytes record_at(const std::byte* start) { return {start, load<u16>(start + 6)}; }
constexpr std::size_t kMaxRecordSize = 65535;

enum class CpuMode : u8 { unknown, kernel, user, hypervisor, guest_kernel, guest_user };

constexpr u16 kCpuModeMask = 7;
constexpr CpuMode cpu_mode(u16 misc) { return static_cast<CpuMode>(misc & kCpuModeMask); }
constexpr bool is_kernel(CpuMode mode) {
  return mode == CpuMode::kernel || mode == CpuMode::guest_kernel;
}
constexpr bool is_user(CpuMode mode) {
  return mode == CpuMode::user || mode == CpuMode::guest_user;
}
constexpr bool is_guest(CpuMode mode) {
  return mode == CpuMode::guest_kernel || mode == CpuMode::guest_user;
}

namespace misc {
constexpr u16 kMmapData = 0x2000, kExec = 0x2000, kSwitchOut = 0x2000;
constexpr u16 kMmapBuildId = 0x4000, kSwitchPreempt = 0x4000;
constexpr u16 kMapsTimedOut = 0x1000;
constexpr u16 kBuildIdSize = 0x8000, kDroppedByFilter = 0x8000;
}  // namespace misc

// Bits of an attr's sample_type.
namespace field {
constexpr u64 kIp = 1U << 0, kTid = 1U << 1, kTime = 1U << 2, kAddr = 1U << 3, kRead = 1U << 4;
constexpr u64 kCallchain = 1U << 5, kId = 1U << 6, kCpu = 1U << 7, kPeriod = 1U << 8;
constexpr u64 kStreamId = 1U << 9, kRaw = 1U << 10, kBranchStack = 1U << 11, kRegsUser = 1U << 12;
constexpr u64 kStackUser = 1U << 13, kWeight = 1U << 14, kDataSource = 1U << 15;
constexpr u64 kIdentifier = 1U << 16, kTransaction = 1U << 17, kRegsIntr = 1U << 18;
constexpr u64 kPhysAddr = 1U << 19, kAux = 1U << 20, kCgroup = 1U << 21, kDataPageSize = 1U << 22;
constexpr u64 kCodePageSize = 1U << 23, kWeightStruct = 1U << 24;
constexpr u64 kAllKnown = (1U << 25) - 1;
}  // namespace field

namespace read_format {
constexpr u64 kEnabled = 1, kRunning = 2, kId = 4, kGroup = 8, kLost = 16;
}  // namespace read_format

namespace branch_type {
constexpr u64 kCallStack = 1U << 11, kHardwareIndex = 1U << 17, kCounters = 1U << 19;
}  // namespace branch_type

// Callchain entries that set the mode of the entries after them.
namespace context {
constexpr u64 kHypervisor = -u64{32}, kKernel = -u64{128}, kUser = -u64{512};
constexpr u64 kUserDeferred = -u64{640}, kGuest = -u64{2048}, kGuestKernel = -u64{2176};
constexpr u64 kGuestUser = -u64{2560}, kLowest = -u64{4095};
}  // namespace context

// Added as the outermost caller of a truncated stack. It is an address that no process maps, and
// not a new context marker, which perf would not recognise.
constexpr u64 kTruncatedStack = -u64{4096};

namespace feature {
constexpr u32 kTracingData = 1, kBuildId = 2, kHostname = 3, kOsRelease = 4, kVersion = 5;
constexpr u32 kArch = 6, kCpuCount = 7, kCpuDescription = 8, kCpuId = 9, kTotalMemory = 10;
constexpr u32 kCommandLine = 11, kEventDescriptions = 12, kBranchStack = 15, kPmuMappings = 16;
constexpr u32 kGroups = 17, kAuxtrace = 18, kStat = 19, kCache = 20, kSampleTime = 21;
constexpr u32 kClockResolution = 23, kDirectory = 24, kCompressed = 27, kClockData = 29;
constexpr u32 kCpuTopology = 13, kNumaTopology = 14, kMemoryTopology = 22, kCpuCapabilities = 28;
constexpr u32 kHybridTopology = 30, kPmuCapabilities = 31;
constexpr u32 kEndMarker = 32;  // Also one past the last feature that perf 6.1 to 6.16 accept.
constexpr u32 kFirstUnknown = 35;
constexpr u32 kCount = 256;
}  // namespace feature

namespace event_update {
constexpr u64 kScale = 1, kName = 2, kCpus = 3;
}  // namespace event_update

// What the reader refuses. docs/inputs.md states the same figures.
namespace limits {
constexpr u64 kEvents = 16384;
constexpr u64 kFrames = 65536;  // Of one stack in a text file.
constexpr u64 kIds = 4 * kMiB;
constexpr u64 kAttrSize = 4096;
constexpr u64 kFeatureSize = 256 * kMiB;
constexpr u64 kInflatedBlock = 512 * kMiB;
}  // namespace limits
}  // namespace pipex::formats
