#pragma once

#include <set>

#include "pipeline/core/thread_state.h"
#include "pipeline/recorder/perf_flags.h"

namespace pipex::pipeline {

// What the flags of `record` or `top` ask the kernel for.
struct RecordRequest {
  struct Event {
    std::string name;
    u32 type = 0;
    u64 config = 0;
    bool excludes_user = false, excludes_kernel = false;
    u64 period = 0;  // Or else the frequency.
    u64 frequency = 0;
    bool is_default = false;
  };
  static constexpr u64 kHighestFrequency = ~u64{0};
  static constexpr u32 kLargestDump = 65528;

  // Adds the defaults. Throws std::runtime_error for a value that makes no sense.
  RecordRequest(const PerfFlags& given, Weighing weighing);

  bool attaches() const { return !pids.empty() || !tids.empty(); }

  std::string needs_perf;  // The first flag that only perf takes. If set, the rest is incomplete.
  std::vector<Event> events;
  u32 dump_size = 0;  // Zero if stacks come from frame pointers alone.
  bool may_grow_dumps = false, has_switch_records = false, weighs_waits = false;
  std::set<i32> pids, tids, cpus;  // With no CPUs, all.
  bool is_system_wide = false;
  bool is_recording_kept = false;  // No flag says this.
  u64 buffer_size = 0;             // For each CPU. Zero if it is not stated.
};

// Throws std::runtime_error if -C leaves some out.
void require_all_cpus_for_waits(const PerfFlags& flags, Weighing weighing);

// "0,2-5". Nothing if it is not such a list.
std::optional<std::set<i32>> parse_number_list(std::string_view text);

}  // namespace pipex::pipeline
