#include "stages/task_lister.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "pipeline/binaries/dso.h"
#include "pipeline/views/script/record_text.h"

namespace pipex::stages {
using formats::RecordType;

TaskLister::TaskLister(const Parts& parts, Shown shown, pipeline::Output& output)
    : parts_(parts),
      with_maps_(shown == Shown::tasks_and_maps),
      output_(output),
      charge_(parts.budget, pipeline::Owner::results, 2 * kMostBytes) {
  add_task(0, 0);
}

u32 TaskLister::number_of(i32 pid, i32 tid) {
  const u32 known = numbers_.get(static_cast<u32>(tid));
  return known != 0 ? known : add_task(pid, tid);
}

u32 TaskLister::add_task(i32 pid, i32 tid) {
  const i32 parent_tid = parts_.tasks.host().thread(pid, tid).parent_tid;
  const Task task{pid, tid, parent_tid,
                  parent_tid == -1 ? 0 : numbers_.get(static_cast<u32>(parent_tid))};
  tasks_.set(++count_, task);
  numbers_.set(static_cast<u32>(tid), count_);
  Task parent = tasks_.get(task.parent);
  if (parent.last_child == 0) {
    parent.first_child = count_;
  } else {
    Task sibling = tasks_.get(parent.last_child);
    sibling.next_sibling = count_;
    tasks_.set(parent.last_child, sibling);
  }
  parent.last_child = count_;
  tasks_.set(task.parent, parent);
  return count_;
}

void TaskLister::note_state(Task& task) {
  const pipeline::Thread& thread = parts_.tasks.host().thread(task.pid, task.tid);
  task.comm = {};
  thread.comm.copy(task.comm.data(), task.comm.size());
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
    if (event.type == RecordType::fork) {
      const auto record = formats::TaskRecord::decode(event.bytes());
      if (record.parent_tid != -1) number_of(record.parent_pid, record.parent_tid);
      add_task(record.pid, record.tid);
    } else if (event.type == RecordType::exit) {
      const auto record = formats::TaskRecord::decode(event.bytes());
      const u32 number = number_of(record.pid, record.tid);
      Task task = tasks_.get(number);
      task.has_exited = true;
      note_state(task);
      tasks_.set(number, task);
    } else if (event.type == RecordType::comm ||
               (event.is_map() && formats::is_user(event.mode()))) {
      number_of(formats::load<i32>(event.data + 8), formats::load<i32>(event.data + 12));
    }
  }
  Stage::on_batch(batch);
}

void TaskLister::print(const Task& task, std::size_t depth) {
  depth = std::min<std::size_t>(depth, 200);
  output_.write(fmt::format(
      "  {:8} {:8} {:8} |{}{}\n", task.pid, task.tid, task.parent_tid, std::string(depth, ' '),
      formats::printable(formats::text_until_nul(std::as_bytes(std::span(task.comm))))));
  Buffer maps(task.maps_size);
  if (!maps.empty()) parts_.scratch.read(task.maps_offset, maps);
  for (const auto line : formats::split(formats::as_text(maps), "\n"))
    output_.write(fmt::format("{}{}\n", std::string(32 + depth, ' '), line));
}

void TaskLister::on_end() {
  output_.write(fmt::format("# {:>8} {:>8} {:>8}  comm\n", "pid", "tid", "ppid"));
  std::size_t depth = 0;
  for (u32 number = tasks_.get(0).first_child; number != 0;) {
    Task task = tasks_.get(number);
    if (!task.has_exited) note_state(task);
    print(task, depth);
    if (task.first_child != 0) {
      number = task.first_child;
      ++depth;
      continue;
    }
    for (; task.next_sibling == 0 && task.parent != 0; --depth) task = tasks_.get(task.parent);
    number = task.next_sibling;
  }
  Stage::on_end();
}
}  // namespace pipex::stages
