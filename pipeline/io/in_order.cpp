#include "pipeline/io/in_order.h"

#include <atomic>
#include <vector>

namespace pipex::pipeline {

void run_in_order(WorkerPool& workers, std::size_t count, std::size_t slots, const PartStep& make,
                  const PartStep& take) {
  std::vector<Task> tasks(std::min(count, slots));
  const auto start = [&](std::size_t part) {
    tasks[part % slots] = Task(workers, [&make, part, slots] { make(part, part % slots); });
  };
  for (std::size_t part = 0; part < tasks.size(); ++part) start(part);
  for (std::size_t part = 0; part < count; ++part) {
    Task& task = tasks[part % slots];
    // Waiting here while the workers are busy would leave a core idle.
    for (std::size_t later = 0;
         later < tasks.size() && !task.is_done() && !workers.has_idle_worker(); ++later)
      tasks[(part + later) % tasks.size()].help();
    task.finish();
    take(part, part % slots);
    if (part + slots < count) start(part + slots);
  }
}

void run_in_parallel(WorkerPool& workers, std::size_t count,
                     const std::function<void(std::size_t part)>& run) {
  std::atomic<std::size_t> next = 0;
  const auto run_some = [&] {
    for (std::size_t part = next++; part < count; part = next++) run(part);
  };
  std::vector<Task> helpers;
  for (std::size_t threads = 1; threads < count && threads < workers.jobs(); ++threads)
    helpers.emplace_back(workers, run_some);
  run_some();
  for (Task& helper : helpers) helper.finish();
}

}  // namespace pipex::pipeline
