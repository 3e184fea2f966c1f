#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>

#include "pipeline/core/memory_budget.h"
#include "pipeline/recorder/event_plan.h"
#include "pipeline/recorder/proc_files.h"
#include "pipeline/recorder/ring_buffer.h"

namespace pipex::pipeline {

// Each part of a plan, opened for each thread on each CPU, and the buffers that they write into.
// New threads and processes inherit them. Only the tracking is enabled at first. It is on all CPUs,
// since a process may exec on one that is not sampled.
class OpenEvents {
 public:
  // One descriptor.
  struct Opened {
    UniqueFd file;
    u64 id;
    const EventPlan::Part* part;
    u32 stream;  // The same for one part on one CPU, whatever the thread.
  };

  // `command` is a process that has not yet called exec, or zero. Throws std::runtime_error.
  OpenEvents(const RecordRequest& request, const EventPlan& plan, i32 command, MemoryBudget& budget,
             Messages& messages);

  std::vector<RingBuffer>& rings() { return rings_; }
  const std::set<i32>& sampled_cpus() const { return sampled_cpus_; }
  // By the ID that the kernel writes into records. Null if there is none.
  const Opened* find(u64 id) const;
  // The threads that were attached to, as they were then.
  const std::map<i32, TaskStatus>& threads() const { return threads_; }
  // The other threads that there were just after the attaching. They should have inherited events.
  const std::set<i32>& late_threads() const { return late_threads_; }
  // Whether a thread may have an event twice: its own, and one that it has inherited.
  bool may_have_duplicates() const { return may_have_duplicates_; }
  bool has_large_dumps() const { return has_large_dumps_; }

  // A thread that is being created just then inherits the old state, and passes it on to all that
  // it starts. So call `repeat_changes` each millisecond, for as long as `has_recent_changes`.
  void set_enabled(const std::function<bool(const EventPlan::Part&)>& is_chosen, bool is_enabled);
  void repeat_changes();
  bool has_recent_changes() const { return !recent_changes_.empty(); }
  // Whether the command or all attached threads, and all that they have started, have exited.
  bool have_tasks_exited() const;
  // Zero where the kernel does not count them.
  u64 lost_records() const;
  // What one of the recording's events has counted, sampled or not.
  u64 count_of(u16 event) const;

 private:
  struct StateChange {
    bool is_enabled;
    u64 made_at, repeat_at;
  };

  void open_rings(const RecordRequest& request, MemoryBudget& budget);
  void attach(const RecordRequest& request, ThreadLister& lister, std::set<i32> threads);
  void track_whole_processes(const RecordRequest& request, u64 most_descriptors,
                             Messages& messages);
  // All of a thread's events, or none if it goes meanwhile.
  std::vector<Opened> open_for(i32 tid,
                               EventPlan::Scope scope = EventPlan::Scope::recorded_threads);
  void keep(std::vector<Opened> events);
  void set_state(const EventPlan::Part& part, bool is_enabled) const;

  const EventPlan& plan_;
  std::set<i32> sampled_cpus_;
  std::vector<RingBuffer> rings_;
  std::vector<std::optional<u32>> core_pmus_;  // By ring.
  boost::unordered_flat_map<u64, Opened> opened_;
  std::map<i32, TaskStatus> threads_;
  std::set<i32> late_threads_;
  std::map<const EventPlan::Part*, StateChange> recent_changes_;
  bool may_have_duplicates_ = false, has_large_dumps_ = false;
  Charge charge_;
};

}  // namespace pipex::pipeline
