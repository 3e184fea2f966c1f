#include "pipeline/recording/process_ends.h"

#include "formats/perf/records.h"

namespace pipex::pipeline {

void ProcessEnds::watch(i32 pid) {
  if (times_.try_emplace(pid).second) charge_.add(2 * sizeof(Times));
}

void ProcessEnds::note(const Event& event) {
  if (event.type != RecordType::fork && event.type != RecordType::exit) return;
  const auto task = formats::TaskRecord::decode(event.bytes());
  const auto watched = times_.find(task.pid);
  if (watched == times_.end()) return;
  Times& times = watched->second;
  if (event.type == RecordType::exit) {
    (task.pid == task.tid ? times.main_thread_exits : times.thread_exits).push_back(event.time);
  } else if (task.pid == task.tid) {
    times.starts.push_back(event.time);
  }
  charge_.add(2 * sizeof(u64));
}

u64 ProcessEnds::end_of(i32 pid, u64 time) const {
  const auto watched = times_.find(pid);
  if (watched == times_.end()) return 0;
  u64 next_start = ~u64{0};
  for (const u64 start : watched->second.starts) {
    if (start > time) next_start = std::min(next_start, start);
  }
  const auto last_of = [&](const std::vector<u64>& exits) {
    u64 last = 0;
    for (const u64 exit : exits) {
      if (exit >= time && exit < next_start) last = std::max(last, exit);
    }
    return last;
  };
  const u64 main_exit = last_of(watched->second.main_thread_exits);
  return main_exit == 0 ? 0 : std::max(main_exit, last_of(watched->second.thread_exits));
}

}  // namespace pipex::pipeline
