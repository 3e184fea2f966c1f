#include "pipeline/views/script/record_text.h"

#include <fmt/core.h>

#include "formats/text/escape.h"

namespace pipex::pipeline {
using formats::printable;

namespace {
// As C's "%#x", which gives no prefix to zero.
std::string prefixed_hex(u64 value) { return value == 0 ? "0" : fmt::format("{:#x}", value); }

std::string describe_map_record(const Event& event) {
  const auto map = formats::MmapRecord::decode(event.bytes());
  const auto start = fmt::format(" {}/{}: [{}({}) @ {}", map.pid, map.tid, prefixed_hex(map.start),
                                 prefixed_hex(map.size), prefixed_hex(map.file_offset));
  if (event.type == RecordType::mmap)
    return fmt::format("{}]: {} {}", start,
                       (event.misc & formats::misc::kMmapData) != 0 ? 'r' : 'x',
                       printable(map.path));
  const auto& file = map.identity;
  const auto identity =
      (event.misc & formats::misc::kMmapBuildId) != 0
          ? fmt::format("<{}>", map.build_id.hex())
          : fmt::format("{:02x}:{:02x} {} {}", file.major, file.minor, file.inode, file.generation);
  return fmt::format("{} {}]: {} {}", start, identity, protection_text(map.protection, map.flags),
                     printable(map.path));
}

std::string describe_switch(const Event& event) {
  const bool is_out = (event.misc & formats::misc::kSwitchOut) != 0;
  const char* direction = !is_out                                             ? "IN         "
                          : (event.misc & formats::misc::kSwitchPreempt) != 0 ? "OUT preempt"
                                                                              : "OUT        ";
  if (event.type == RecordType::context_switch) return fmt::format(" {}", direction);
  return fmt::format(" {}  {} pid/tid: {:5}/{:<5}", direction, is_out ? "next" : "prev",
                     formats::load<i32>(event.data + 8), formats::load<i32>(event.data + 12));
}

std::string describe_namespaces(const Event& event) {
  constexpr std::array kNames{"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"};
  const auto record = formats::NamespacesRecord::decode(event.bytes());
  const std::size_t count = record.links.size() / 2;
  auto text = fmt::format(" {}/{} - nr_namespaces: {}\n\t\t[", record.pid, record.tid, count);
  for (std::size_t i = 0; i < count; ++i) {
    text += fmt::format("{}{}/{}: {}/{}{}", i > 0 && i % 4 == 0 ? "\n\t\t " : "", i,
                        i < kNames.size() ? kNames[i] : "UNKNOWN", record.links[2 * i],
                        prefixed_hex(record.links[2 * i + 1]), i + 1 < count ? ", " : "]");
  }
  return text;
}

std::string describe_fields(const Recording& recording, const Event& event) {
  const auto word = [&event](std::size_t index) {
    return formats::load<u64>(event.data + 8 + 8 * index);
  };
  switch (event.type) {
    case RecordType::mmap:
    case RecordType::mmap2:
      return describe_map_record(event);
    case RecordType::comm: {
      const auto comm = formats::CommRecord::decode(event.bytes());
      return fmt::format("{}: {}:{}/{}", comm.is_exec ? " exec" : "", printable(comm.name),
                         comm.pid, comm.tid);
    }
    case RecordType::fork:
    case RecordType::exit: {
      const auto task = formats::TaskRecord::decode(event.bytes());
      return fmt::format("({}:{}):({}:{})", task.pid, task.tid, task.parent_pid, task.parent_tid);
    }
    case RecordType::ksymbol: {
      const auto symbol = formats::KsymbolRecord::decode(event.bytes());
      return fmt::format(" addr {:x} len {} type {} flags {:#x} name {}", symbol.address,
                         symbol.size, symbol.kind, symbol.flags, printable(symbol.name));
    }
    case RecordType::build_id: {
      const auto record = formats::BuildIdRecord::decode(event.bytes());
      return fmt::format(" {} {}", record.id.hex(), printable(record.path));
    }
    case RecordType::context_switch:
    case RecordType::context_switch_cpu_wide:
      return describe_switch(event);
    case RecordType::namespaces:
      return describe_namespaces(event);
    case RecordType::lost:
      return fmt::format(" lost {}", word(1));
    case RecordType::lost_samples:
      return fmt::format(": id:{}: lost samples :{}", recording.sample_id(event).id, word(0));
    case RecordType::throttle:
    case RecordType::unthrottle:
      return fmt::format(" id: {}", word(1));
    case RecordType::aux:
      return fmt::format(" offset: {} size: {} flags: {}", prefixed_hex(word(0)),
                         prefixed_hex(word(1)), prefixed_hex(word(2)));
    case RecordType::auxtrace:
      return fmt::format(" size: {}  offset: {}  ref: {}", prefixed_hex(word(0)),
                         prefixed_hex(word(1)), prefixed_hex(word(2)));
    case RecordType::cgroup:
      return fmt::format(" cgroup: {} {}", word(0),
                         printable(formats::text_until_nul(event.bytes().subspan(16))));
    case RecordType::callchain_deferred:
      return fmt::format(" cookie: {:#x} nr: {}", word(0), word(1));
    case RecordType::feature:
      return fmt::format(" {}", word(0));
    case RecordType::unknown:
      return fmt::format(" type: {}", formats::load<u32>(event.data));
    default:
      return "";
  }
}
}  // namespace

std::string protection_text(u32 protection, u32 flags) {
  using formats::MmapRecord;
  return {(protection & MmapRecord::kRead) != 0 ? 'r' : '-',
          (protection & MmapRecord::kWrite) != 0 ? 'w' : '-',
          (protection & MmapRecord::kExecute) != 0 ? 'x' : '-',
          (flags & MmapRecord::kShared) != 0 ? 's' : 'p'};
}

std::string describe_record(const Recording& recording, const Event& event) {
  return fmt::format("PERF_RECORD_{}{}", formats::record_name(event.type),
                     describe_fields(recording, event));
}
}  // namespace pipex::pipeline
