#pragma once

#include <map>

#include "formats/dwarf/unwind_step.h"
#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {

// Decides whether one event's stack dumps should be of the largest size. A large dump takes as much
// room in the kernel's buffer whatever it holds, so it is for when stacks are cut, and only for as
// long as the buffers keep up.
class DumpSizer {
 public:
  // Returns whether the stack goes on past the dump. A larger size helps only if the dump is full.
  bool note_dump(i32 pid, i32 tid, const formats::SampleTail& sample, bool is_full);
  void note_sample() { ++samples_; }
  // After each pass over all buffers, of which the fullest was `fill` full. Returns whether the
  // size has to change.
  bool end_round(u64 time, std::size_t cpus, double fill);
  bool is_large() const { return is_large_; }

 private:
  struct Region {
    u64 start, end;
    bool is_code;
  };

  const Region* region_at(i32 pid, i32 tid, u64 address);
  bool frame_pointers_reach_root(i32 pid, i32 tid, formats::FrameState state);

  std::string architecture_ = running_architecture();
  bool is_large_ = false;
  u64 samples_ = 0, cut_stacks_ = 0;
  u64 counted_since_ = 0, small_until_ = 0;
  std::map<i32, std::map<u64, Region>> maps_;  // By process, and by their ends.
  std::size_t maps_read_ = 0;
};

}  // namespace pipex::pipeline
