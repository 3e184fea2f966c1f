#include "pipeline/io/in_order.h"

#include <vector>

namespace pipex::pipeline {

void run_in_order(WorkerPool& workers, std::size_t count, std::size_t slots, const PartStep& make,
                  const PartStep& take) {
  std::vector<Task> tasks(std::min(count, slots));
  const auto start = [&](std::size_t part) {
    tasks[part % slots] = Task(workers, [&make, part, slots] { make(part, part % slots); });
  };
  for (std::size_t part = 0; part < tasks.size(); ++part) start(part);
  // A worker that waited here for another one would leave its core idle.
  const std::size_t helped = workers.is_worker() ? tasks.size() : 0;
  for (std::size_t part = 0; part < count; ++part) {
    Task& task = tasks[part % slots];
    for (std::size_t later = 0; later < helped && !task.is_done(); ++later)
      tasks[(part + later) % tasks.size()].help();
    task.finish();
    take(part, part % slots);
    if (part + slots < count) start(part + slots);
  }
}

}  // namespace pipex::pipeline
