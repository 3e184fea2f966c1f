#include "formats/perf/constants.h"

#include <array>

namespace pipex::formats {
namespace {

// Each row is at the number of its RecordType, which for the second table counts from 64.
constexpr auto kKernelRecordFormats = std::to_array<RecordFormat>({
    {"UNKNOWN", 0, ""},
    {"MMAP", 0, "44888"},  // pid, tid, start, size, file offset.
    {"LOST", 16, "*8"},
    {"COMM", 0, "44"},     // pid, tid.
    {"EXIT", 0, "44448"},  // pid, parent pid, tid, parent tid, time.
    {"THROTTLE", 24, "*8"},
    {"UNTHROTTLE", 24, "*8"},
    {"FORK", 0, "44448"},  // pid, parent pid, tid, parent tid, time.
    {"READ", 8, "44*8"},   // Two IDs, then words.
    {"SAMPLE", 0, ""},
    {"MMAP2", 0, "44888448844"},  // As MMAP; device, inode, generation, protection, flags.
    {"AUX", 24, "*8"},
    {"ITRACE_START", 8, "44"},  // pid, tid.
    {"LOST_SAMPLES", 8, "*8"},
    {"SWITCH", 0, ""},
    {"SWITCH_CPU_WIDE", 8, "44"},  // pid, tid.
    {"NAMESPACES", 0, "44*8"},     // Two IDs, then words.
    {"KSYMBOL", 0, "8422"},        // address, size, kind, flags.
    {"BPF_EVENT", 16, "224"},      // kind, flags, program ID.
    {"CGROUP", 8, "8"},            // ID, then the path.
    {"TEXT_POKE", 12, "822"},      // address, old size, new size.
    {"AUX_OUTPUT_HW_ID", 0, "*8"},
    {"CALLCHAIN_DEFERRED", 0, "*8"},
});
constexpr auto kUserRecordFormats = std::to_array<RecordFormat>({
    {"ATTR", 0, ""},
    {"EVENT_TYPE", 0, "8"},    // ID, then the name.
    {"TRACING_DATA", 4, "4"},  // The size of the data that follows.
    {"BUILD_ID", 0, "4"},      // The machine.
    {"FINISHED_ROUND", 0, ""},
    {"ID_INDEX", 8, "*8"},
    {"AUXTRACE_INFO", 0, "44*8"},      // type, padding, then words.
    {"AUXTRACE", 40, "8884444"},       // size, offset, reference, index, tid, CPU, padding.
    {"AUXTRACE_ERROR", 0, "4444448"},  // kind, code, CPU, pid, tid, format, address.
    {"THREAD_MAP", 0, "8(8....)"},     // For each thread, its pid and a name of 16 bytes.
    {"CPU_MAP", 0, ""},
    {"STAT_CONFIG", 0, "*8"},
    {"STAT", 0, "844888"},  // ID, CPU, thread, value, time enabled, time running.
    {"STAT_ROUND", 0, "*8"},
    {"EVENT_UPDATE", 16, "88"},  // kind, ID.
    {"TIME_CONV", 0, "888?88"},  // shift, multiplier, zero; then, if newer, cycles and mask.
    {"FEATURE", 8, "8"},         // Its number, then its body.
    {"COMPRESSED", 0, ""},
    {"FINISHED_INIT", 0, ""},
    {"COMPRESSED2", 8, "8"},  // A size, then bytes.
    {"BPF_METADATA", 0, ""},
    {"SCHEDSTAT_CPU", 0, ""},
    {"SCHEDSTAT_DOMAIN", 0, ""},
});

}  // namespace

const RecordFormat& record_format(RecordType type) {
  const auto number = static_cast<std::size_t>(type);
  if (number < kKernelRecordFormats.size()) return kKernelRecordFormats[number];
  return number - 64 < kUserRecordFormats.size() ? kUserRecordFormats[number - 64]
                                                 : kKernelRecordFormats[0];
}

}  // namespace pipex::formats
