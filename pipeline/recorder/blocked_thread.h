#pragma once

#include "pipeline/recorder/event_plan.h"

namespace pipex::pipeline {

// A waiting thread, such as one that began before the recording and so has no sample of its last
// switch. It is looked at through /proc, which does not interrupt its system call.
class BlockedThread {
 public:
  // Nothing if it is running, or has gone.
  static std::optional<BlockedThread> inspect(i32 tid);

  // If not, this process may not trace it.
  bool has_stack() const { return !stack_.empty(); }
  Bytes stack() const { return stack_; }
  // The records that it would have got by leaving its CPU at `time`.
  Buffer records(const EventPlan& plan, u64 time) const;

 private:
  Buffer sample(const formats::EventDescription& event, u64 time) const;

  i32 pid_ = 0, tid_ = 0;
  u64 stack_pointer_ = 0, address_ = 0;
  Buffer stack_;
};

}  // namespace pipex::pipeline
