#include "stages/task_lister.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "pipeline/binaries/dso.h"
#include "pipeline/core/backwards.h"
#include "pipeline/views/script/record_text.h"

namespace pipex::stages {
using formats::RecordType;

TaskLister::TaskLister(const Parts& parts, Shown shown, pipeline::Output& output)
    : parts_(parts),
      with_maps_(shown == Shown::tasks_and_maps),
      output_(output),
      charge_(parts.budget, pipeline::Owner::processes) {
  add_task(0, 0);
}

TaskLister::Task& TaskLister::task_of(i32 pid, i32 tid) {
  const auto known = by_tid_.find(tid);
  return known != by_tid_.end() ? tasks_[known->second] : add_task(pid, tid);
}

TaskLister::Task& TaskLister::add_task(i32 pid, i32 tid) {
  const i32 parent_tid = parts_.tasks.host().thread(pid, tid).parent_tid;
  const auto parent = parent_tid == -1 ? by_tid_.end() : by_tid_.find(parent_tid);
  (parent != by_tid_.end() ? tasks_[parent->second].children : roots_).push_back(tasks_.size());
  by_tid_[tid] = tasks_.size();
  charge_.add(sizeof(Task) + 80);
  return tasks_.emplace_back(Task{pid, tid, parent_tid, ""});
}

void TaskLister::note_state(Task& task) {
  const pipeline::Thread& thread = parts_.tasks.host().thread(task.pid, task.tid);
  task.comm = formats::printable(thread.comm);
  charge_.add(task.comm.size());
  std::string lines;
  for (const auto* map = thread.process->maps.at_or_after(0); with_maps_ && map != nullptr;
       map = thread.process->maps.at_or_after(map->end)) {
    lines += fmt::format("{:x}-{:x} {} {:08x} {} {}\n", map->start, map->end,
                         pipeline::protection_text(map->protection, map->flags), map->file_offset,
                         map->dso->identity.inode, formats::printable(map->dso->path));
  }
  if (lines.empty()) return;
  const auto offset = parts_.scratch.append(formats::as_bytes(lines));
  if (!offset) throw std::runtime_error("cannot write a temporary file for the maps (set TMPDIR)");
  task.maps_offset = *offset;
  task.maps_size = lines.size();
}

void TaskLister::on_batch(const pipeline::Batch& batch) {
  for (const auto& event : batch.events) {
    if (event.type == RecordType::fork || event.type == RecordType::exit) {
      const auto record = formats::TaskRecord::decode(event.bytes());
      if (event.type == RecordType::fork && record.parent_tid != -1)
        task_of(record.parent_pid, record.parent_tid);
      Task& task = event.type == RecordType::fork ? add_task(record.pid, record.tid)
                                                  : task_of(record.pid, record.tid);
      task.has_exited = event.type == RecordType::exit;
      if (task.has_exited) note_state(task);
    } else if (event.type == RecordType::comm ||
               (event.is_map() && formats::is_user(event.mode()))) {
      task_of(formats::load<i32>(event.data + 8), formats::load<i32>(event.data + 12));
    }
  }
  Stage::on_batch(batch);
}

void TaskLister::print(const Task& task, std::size_t depth) {
  depth = std::min<std::size_t>(depth, 200);
  output_.write(fmt::format("  {:8} {:8} {:8} |{}{}\n", task.pid, task.tid, task.parent_tid,
                            std::string(depth, ' '), task.comm));
  Buffer maps(task.maps_size);
  if (!maps.empty()) parts_.scratch.read(task.maps_offset, maps);
  for (const auto line : formats::split(formats::as_text(maps), "\n"))
    output_.write(fmt::format("{}{}\n", std::string(32 + depth, ' '), line));
}

void TaskLister::on_end() {
  output_.write(fmt::format("# {:>8} {:>8} {:>8}  comm\n", "pid", "tid", "ppid"));
  std::vector<std::pair<std::size_t, std::size_t>> pending;  // A task and its depth.
  for (const std::size_t root : pipeline::backwards(roots_)) pending.emplace_back(root, 0);
  while (!pending.empty()) {
    const auto [index, depth] = pending.back();
    pending.pop_back();
    if (!tasks_[index].has_exited) note_state(tasks_[index]);
    print(tasks_[index], depth);
    for (const std::size_t child : pipeline::backwards(tasks_[index].children))
      pending.emplace_back(child, depth + 1);
  }
  Stage::on_end();
}
}  // namespace pipex::stages
