#pragma once

#include <functional>

#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/core/memory_budget.h"
#include "pipeline/core/thread_state.h"
#include "pipeline/core/waker.h"
#include "pipeline/event.h"

namespace pipex::pipeline {

// Splits each thread's time into on-CPU and off-CPU intervals at its context switches, and
// attributes each interval to a stack. Off-CPU time goes to the stack at switch-out. On-CPU time
// goes to the thread's next sample, or to its last sample if the thread or the accounting ends
// first. Time for which records are missing is not counted.
class ThreadClocks {
 public:
  // Where a thread is, in the terms of a sample.
  struct Place {
    i32 pid = 0, tid = 0, cpu = -1;
    u64 time = 0, ip = 0;
    CpuMode mode = CpuMode::user;
    Bytes chain = {};
    WakeUp wake_up = WakeUp::none;  // Set for a waker.
  };
  // How a wait ended.
  struct Ending {
    const Place* waker;
    bool is_unfinished;
  };
  // Receives each interval. Place::time is the start of an off-CPU interval. For on-CPU time it is
  // the time up to which the thread has been accounted, normally that of the sample.
  using Give = std::function<void(const Place&, ThreadState, u64 nanoseconds, Ending)>;
  struct Span {
    u64 first = 0, end = ~u64{0};
  };
  struct Options {
    bool counts_running = false;
    // Unsampled on-CPU time above this is reported with no stack, instead of being carried over a
    // wait to the next sample.
    u64 most_unsampled = ~u64{0};
    // The most on-CPU time to attribute to one sample. If the kernel is not sampled, the excess may
    // have been spent there.
    u64 most_for_a_sample = ~u64{0};
    std::vector<Span> spans = {{}};  // Only time in these counts. They are in order, and apart.
  };

  ThreadClocks(Options options, MemoryBudget& budget, Give give)
      : options_(std::move(options)),
        give_(std::move(give)),
        budget_(budget),
        charge_(budget, Owner::processes) {}

  void count_only(std::vector<Span> spans) { options_.spans = std::move(spans); }
  void run_at(const Place& sample);
  // Sets the stack for the coming switch-out. `state` is unknown if the sample does not have it.
  void prepare_to_leave(const Place& sample, ThreadState state);
  void switch_out(const Place& record, bool is_preempted);
  void switch_in(const Place& record);
  void wake(i32 tid, const Place& waker);
  // A switch-in seen only in another thread's sample, and a fork. An unknown thread may not be
  // recorded at all, so its time counts only once it has a record of its own.
  void note_inferred_switch_in(i32 tid, u64 time);
  void note_fork(i32 tid, u64 time);
  void start_new_program(i32 tid);
  void end(i32 tid, u64 time);
  // Resets every thread's state to unknown, because context switches may have been missed.
  void lose_track() { ++era_; }
  // Reports all time up to `time`, including waits that have not ended.
  void report_up_to(u64 time);
  // Reports an interval whose bounds are already known, such as one from `perf record --off-cpu`.
  void give_span(Place place, ThreadState state, u64 start, u64 end, Ending ending = {});

  // The part from `time` on of the first span that ends later. There must be one.
  Span span_from(u64 time) const;
  bool knows(i32 tid) const { return clocks_.contains(tid); }
  u64 whole_waits() const { return whole_waits_; }
  u64 broken_waits() const { return broken_waits_; }
  // The part of the waiting time that began with a switch that was not sampled.
  double unsampled_wait_part() const {
    return static_cast<double>(unsampled_wait_ns_) /
           static_cast<double>(std::max(wait_ns_, u64{1}));
  }

 private:
  struct Held {
    Place place = {};
    Buffer chain = {};
  };
  enum class Phase : u8 { unknown, unborn, rumoured, running, waiting };
  struct Clock {
    Phase phase = Phase::unknown;
    ThreadState wait = ThreadState::unknown;
    bool has_departure = false, is_wait_sampled = false;
    u64 era = 0, since = 0;
    u64 ungiven = 0;  // Running time that waits for a sample.
    Held ran = {}, left = {}, waker = {};
  };

  Clock& clock_of(i32 tid);
  Clock& seen_running(const Place& place);
  void hold(Held& held, const Place& place);
  void advance(Clock& clock, u64 time, bool is_unfinished = false);
  void give_running(Clock& clock, u64 most = ~u64{0});
  // Gives the running time with no stack, if there is more of it than `threshold`.
  void give_unsampled(Clock& clock, const Place& place, u64 threshold);
  void give_rest(Clock& clock);
  u64 time_inside(u64 start, u64 end, u64& first) const;
  void recharge();

  Options options_;
  Give give_;
  MemoryBudget& budget_;
  boost::unordered_flat_map<i32, Clock> clocks_;
  u64 era_ = 0, reported_up_to_ = 0, whole_waits_ = 0, broken_waits_ = 0, held_bytes_ = 0;
  u64 wait_ns_ = 0, unsampled_wait_ns_ = 0;
  Charge charge_;
};

}  // namespace pipex::pipeline
