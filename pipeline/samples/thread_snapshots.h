#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <tuple>

#include "pipeline/binaries/jit_files.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/samples/sample_batch.h"

namespace pipex::pipeline {

// Adds the threads of samples to a batch, as the process tracker knows them now. It adds each state
// of a thread once. It is for the thread that reads.
class ThreadSnapshots {
 public:
  struct Parts {
    const Recording& recording;
    TaskLookup& tasks;
    JitFiles& jit_files;
  };

  explicit ThreadSnapshots(const Parts& parts) : parts_(parts) {}

  // The quick way to a thread of the host that was added since the last change.
  std::optional<u32> recent(i32 pid, i32 tid, CpuMode mode) const {
    if (formats::is_guest(mode)) return std::nullopt;
    const Recent& known = recent_[static_cast<u32>(tid) % recent_.size()];
    return known.tid == tid && known.pid == pid && known.era == era_ ? std::optional(known.index)
                                                                     : std::nullopt;
  }
  // Returns the thread's place in the batch.
  u32 add(SampleBatch& batch, const formats::SampleId& id, CpuMode mode);

  void note_change() { ++era_; }
  void start_batch();

 private:
  struct Recent {
    i32 pid = 0, tid = 0;
    u32 index = 0, era = 0;
  };

  bool has_jit_files(JitSource& source) const;

  Parts parts_;
  std::array<Recent, 256> recent_;
  u32 era_ = 1;
  // By the source of generated code, the stamps of the three kinds of maps, and whether it is a
  // guest.
  boost::unordered_flat_map<std::tuple<const JitSource*, u32, u32, u32, bool>, u32> spaces_;
  boost::unordered_flat_map<std::tuple<u32, u32, i32>, u32> threads_;  // By space, serial and PID.
};

}  // namespace pipex::pipeline
