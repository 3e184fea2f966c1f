#pragma once
#include "pipeline/io/output.h"
#include "pipeline/io/sparse_array.h"
#include "pipeline/io/spillable.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Prints the tree of all tasks, and perhaps their maps, as `perf report --tasks` does. The machine
// forgets exited tasks, so each is noted here when it exits, and most are kept on disk.
class TaskLister final : public pipeline::Stage {
 public:
  struct Parts {
    pipeline::TaskLookup& tasks;
    pipeline::ScratchFile& scratch;
    pipeline::MemoryBudget& budget;
  };

  enum class Shown : u8 { tasks, tasks_and_maps };

  TaskLister(const Parts& parts, Shown shown, pipeline::Output& output);
  pipeline::Contract contract() const override {
    return {"task lister", pipeline::Contract::Tracking::needed};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_end() override;

 private:
  // Tasks are numbered from one. Number zero is the parent of those that have none.
  struct Task {
    i32 pid = 0, tid = 0, parent_tid = 0;
    u32 parent = 0, first_child = 0, last_child = 0, next_sibling = 0;
    bool has_exited = false;
    u64 maps_offset = 0, maps_size = 0;  // Of their text, in the scratch file.
    std::array<char, 256> comm{};
  };
  static constexpr u64 kMostBytes = kMiB;  // Of each array.

  u32 number_of(i32 pid, i32 tid);
  u32 add_task(i32 pid, i32 tid);
  void note_state(Task& task);
  void print(const Task& task, std::size_t depth);

  Parts parts_;
  bool with_maps_;
  pipeline::Output& output_;
  pipeline::SparseArray<Task> tasks_{kMostBytes};
  pipeline::SparseArray<u32> numbers_{kMostBytes};  // By TID.
  u32 count_ = 0;
  pipeline::Charge charge_;
};
}  // namespace pipex::stages
