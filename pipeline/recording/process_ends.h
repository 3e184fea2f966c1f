#pragma once

#include <map>
#include <vector>

#include "pipeline/core/memory_budget.h"
#include "pipeline/event.h"

namespace pipex::pipeline {

// When some processes exited, from FORK and EXIT records that may be noted in any order.
class ProcessEnds {
 public:
  explicit ProcessEnds(MemoryBudget& budget) : charge_(budget, Owner::processes) {}

  // Records of other processes are ignored.
  void watch(i32 pid);
  void note(const Event& event);
  // The last exit of a thread of the process that had this PID at `time`. Zero if its main thread
  // has not been seen to exit.
  u64 end_of(i32 pid, u64 time) const;

 private:
  struct Times {
    std::vector<u64> starts, main_thread_exits, thread_exits;
  };

  std::map<i32, Times> times_;
  Charge charge_;
};

}  // namespace pipex::pipeline
