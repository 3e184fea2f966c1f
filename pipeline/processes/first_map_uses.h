#pragma once

#include "pipeline/processes/task_lookup.h"

namespace pipex::pipeline {
// Finds the maps that an event references for the first time in its address space, and marks them
// as announced (written to the output). A forked process inherits the marks, because the program
// that reads the output also copies maps at a fork.
class FirstMapUses {
 public:
  // `mode` is that of the map. The map is good for the call only.
  using Visit = std::function<void(const Event& user, const Map& map, CpuMode mode)>;

  struct Parts {
    const Recording& recording;
    TaskLookup& tasks;
  };

  FirstMapUses(const Parts& parts, Visit visit)
      : recording_(parts.recording), tasks_(parts.tasks), visit_(std::move(visit)) {}

  // For a sample, or the deferred part of its callchain.
  void scan(const Event& event);

 private:
  // Addresses with no unannounced map among them, in the space that has this stamp.
  struct Settled {
    u64 start = 0, size = 0;
  };
  struct Memo {
    std::optional<u32> stamp;
    bool has_all_files = false;
    std::array<Settled, 4> ranges{};  // The most recently used first.
  };

  void scan_rare_fields(const Event& sample, AddressSpace& maps);
  void use(const Event& event, AddressSpace& user_maps, u64 address, CpuMode mode);
  void use_in_kernel(const Event& event, u64 address, CpuMode mode);
  void use_in(const Event& event, AddressSpace& maps, u64 address, CpuMode mode);
  void use_all_files(const Event& sample, AddressSpace& maps, CpuMode mode);
  Memo& memo_of(const AddressSpace& maps);
  static Settled settled_around(const AddressSpace& maps, u64 address);

  const Recording& recording_;
  TaskLookup& tasks_;
  Visit visit_;
  std::array<Memo, 64> memos_;
};
}  // namespace pipex::pipeline
