#include "formats/perf/constants.h"

#include <array>

namespace pipex::formats {
std::string_view record_name(RecordType type) {
  constexpr std::array kKernelNames{"UNKNOWN",
                                    "MMAP",
                                    "LOST",
                                    "COMM",
                                    "EXIT",
                                    "THROTTLE",
                                    "UNTHROTTLE",
                                    "FORK",
                                    "READ",
                                    "SAMPLE",
                                    "MMAP2",
                                    "AUX",
                                    "ITRACE_START",
                                    "LOST_SAMPLES",
                                    "SWITCH",
                                    "SWITCH_CPU_WIDE",
                                    "NAMESPACES",
                                    "KSYMBOL",
                                    "BPF_EVENT",
                                    "CGROUP",
                                    "TEXT_POKE",
                                    "AUX_OUTPUT_HW_ID",
                                    "CALLCHAIN_DEFERRED"};
  constexpr std::array kUserNames{
      "ATTR",           "EVENT_TYPE",    "TRACING_DATA",    "BUILD_ID",
      "FINISHED_ROUND", "ID_INDEX",      "AUXTRACE_INFO",   "AUXTRACE",
      "AUXTRACE_ERROR", "THREAD_MAP",    "CPU_MAP",         "STAT_CONFIG",
      "STAT",           "STAT_ROUND",    "EVENT_UPDATE",    "TIME_CONV",
      "FEATURE",        "COMPRESSED",    "FINISHED_INIT",   "COMPRESSED2",
      "BPF_METADATA",   "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN"};
  const auto number = static_cast<std::size_t>(type);
  if (number < kKernelNames.size()) return kKernelNames[number];
  return number - 64 < kUserNames.size() ? kUserNames[number - 64] : "UNKNOWN";
}
}  // namespace pipex::formats
