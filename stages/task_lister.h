#pragma once
#include "pipeline/io/output.h"
#include "pipeline/io/spillable.h"
#include "pipeline/session.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Prints the tree of all tasks, and perhaps their maps, as `perf report --tasks` does. The machine
// forgets exited tasks, so each is noted here when it exits.
class TaskLister final : public pipeline::Stage {
 public:
  TaskLister(pipeline::Session& session, bool with_maps, pipeline::Output& output);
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
  Task& task_of(i32 pid, i32 tid, bool is_new);
  void note_state(Task& task);
  void print(const Task& task, std::size_t depth);

  pipeline::Session& session_;
  bool with_maps_;
  pipeline::Output& output_;
  std::deque<Task> tasks_;
  std::map<i32, std::size_t> by_tid_;
  std::vector<std::size_t> roots_;
  pipeline::Charge charge_;
};
}  // namespace pipex::stages
