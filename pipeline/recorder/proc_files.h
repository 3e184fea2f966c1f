#pragma once

#include <functional>
#include <optional>
#include <set>

#include "formats/perf/records.h"

// What /proc and /sys say of running tasks and of CPUs. Of a task that has gone, they say nothing.
namespace pipex::pipeline {

std::set<i32> running_processes();
std::set<i32> threads_of(i32 pid);

// Lists the threads of some processes again and again, since threads start and end meanwhile.
class ThreadLister {
 public:
  explicit ThreadLister(std::set<i32> pids) : pids_(std::move(pids)) {}

  // Those that it has not listed before.
  std::set<i32> new_threads();

 private:
  std::set<i32> pids_, seen_;
};

struct TaskStatus {
  std::string name;
  i32 pid = 0, parent_pid = 0;
  bool is_blocked = false;
};
std::optional<TaskStatus> status_of(i32 tid);

// The maps have no pid or tid, and their paths last for one call. Returns false if the thread shows
// none, or went before the last.
bool for_each_map(i32 tid, const std::function<void(formats::MmapRecord)>& visit);
// Stops once `visit` returns false. Returns false if reading failed.
bool for_each_line_of(const std::string& path, const std::function<bool(std::string_view)>& visit);

std::set<i32> online_cpus();
// The PMU that counts on this CPU, if the machine has several kinds of core.
std::optional<u32> core_pmu_of(i32 cpu);

}  // namespace pipex::pipeline
