#pragma once

#include "formats/perf/trace_fields.h"
#include "pipeline/core/thread_state.h"
#include "pipeline/core/waker.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {

// Finds the events of a recording that show when and where threads are switched out and in.
class SwitchSources {
 public:
  enum class Role : u8 {
    none,
    on_cpu,      // Its samples show where running time goes.
    departure,   // A sample just before each switch away.
    tracepoint,  // sched:sched_switch, which also says why, and who comes next.
    off_cpu,     // The waits that `perf record --off-cpu` has timed.
    wake_up,     // sched:sched_waking, which is sampled in whatever wakes a thread.
  };
  // What a sample of the tracepoint says. The numbers of threads are the kernel's own.
  struct Switch {
    i32 leaving = 0, arriving = 0;
    ThreadState state = ThreadState::sleeping;
    bool is_last = false;  // The thread is dead.
  };

  struct Waking {
    i32 waker = 0, woken = 0;
    WakeUp context = WakeUp::in_task;
  };

  explicit SwitchSources(const Recording& recording);

  Role role_of_event(u16 event) const { return event < roles_.size() ? roles_[event] : Role::none; }
  bool has(Role role) const;
  // The first with that role, or null.
  const EventType* on_cpu_event() const;
  // Wall or off-CPU time for what `record --wall` and `record --off-cpu` make, and else periods.
  Weighing usual_weighing() const;
  // As the attrs say.
  bool has_switch_records() const { return has_switch_records_; }
  // Whether all events exclude the kernel. Context switches happen there, so none is then sampled.
  bool excludes_kernel() const;
  // Whether switches were recorded on only some CPUs, as with `perf record -C`. A thread that ran
  // on another CPU would then seem to sleep.
  bool misses_cpus() const;
  Switch switch_of(const Event& tracepoint_sample) const;
  Waking waking_of(const Event& wake_up_sample) const;

  static bool is_switch_record(const Event& event) {
    return event.type == RecordType::context_switch ||
           event.type == RecordType::context_switch_cpu_wide;
  }
  // `filter` writes such a record where a thread leaves the selection, so that a reader stops
  // counting its time. The kernel sets this flag only in a departure.
  static constexpr u16 kEndOfSelection = formats::misc::kSwitchPreempt;
  static bool ends_selection(const Event& record) {
    return is_switch_record(record) && !is_departure(record) &&
           (record.misc & kEndOfSelection) != 0;
  }
  static bool is_departure(const Event& record) {
    return (record.misc & formats::misc::kSwitchOut) != 0;
  }

 private:
  Role role_of(std::size_t index);
  Role role_of_waking(const formats::Attr& attr);

  const Recording& recording_;
  std::vector<Role> roles_;
  bool has_switch_records_ = false;
  formats::TraceField leaving_, arriving_, state_, waker_, woken_;
  std::optional<formats::TraceField> flags_;
};

}  // namespace pipex::pipeline
