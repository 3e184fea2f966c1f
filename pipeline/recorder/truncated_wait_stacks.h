#pragma once

#include <functional>
#include <map>

#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/recorder/blocked_thread.h"

namespace pipex::pipeline {

// One context-switch sample may account for seconds of off-CPU time, so a truncated stack matters
// even if later dumps are larger. This class holds such samples until the round ends, and reads
// more of the stack from /proc for each thread that is still blocked.
class TruncatedWaitStacks {
 public:
  struct Sample {
    u16 event;
    u64 time;
    Bytes start, dump;  // The record's bytes before the stack dump, and the dump.
  };
  using Write = std::function<void(const Sample&)>;

  explicit TruncatedWaitStacks(Write write) : write_(std::move(write)) {}

  // For every switch, whether its stack is cut or not.
  void note_switch(i32 tid, u64 time) { latest_[tid] = std::max(latest_[tid], time); }
  void hold(i32 tid, const Sample& sample);
  // Returns whether it read any stack. If so, drain the ring buffers again: a stack belongs to the
  // sampled wait only if the thread has no later context switch.
  bool read_stacks();
  void end_round();

 private:
  struct Held {
    u16 event;
    u64 time;
    Buffer start, dump;
    std::optional<BlockedThread> thread = {};  // If its stack starts with the dump.
    bool is_read = false;
  };

  bool is_last_switch(i32 tid, u64 time) const;
  void release(i32 tid, const Held& held) const;

  Write write_;
  std::map<i32, Held> held_;
  boost::unordered_flat_map<i32, u64> latest_, latest_before_;  // In this round and the last.
  u64 reads_ = 0, counted_since_ = 0;
};

}  // namespace pipex::pipeline
