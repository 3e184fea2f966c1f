#pragma once
#include "pipeline/io/output.h"
#include "pipeline/io/spillable.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Prints the tree of all tasks, and perhaps their maps, as `perf report --tasks` does. The machine
// forgets exited tasks, so each is noted here when it exits.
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
    return {.name = "the task lister", .needs = pipeline::Flow::tracked};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_end() override;

 private:
  struct Task {
    i32 pid = 0, tid = 0, parent_tid = -1;
    std::string comm;
    u64 maps_offset = 0, maps_size = 0;  // Of their text, in the scratch file.
    bool has_exited = false;
    std::vector<std::size_t> children = {};
  };
  Task& task_of(i32 pid, i32 tid);
  Task& add_task(i32 pid, i32 tid);
  void note_state(Task& task);
  void print(const Task& task, std::size_t depth);

  Parts parts_;
  bool with_maps_;
  pipeline::Output& output_;
  std::deque<Task> tasks_;
  std::map<i32, std::size_t> by_tid_;
  std::vector<std::size_t> roots_;
  pipeline::Charge charge_;
};
}  // namespace pipex::stages
