#include "pipeline/io/ordered_text.h"

#include <vector>

namespace pipex::pipeline {

OrderedText::OrderedText(WorkerPool& workers, MemoryBudget& budget, Output& output)
    : workers_(workers),
      output_(output),
      most_buffers_(
          std::min<u64>(2 * workers.size() + 1, budget.quota(quotas::kFormattedText) / kPartBytes)),
      charge_(budget, Owner::output) {}

void OrderedText::write(std::size_t count, const Format& format) {
  std::vector<Task> tasks(std::min(count, most_buffers_));
  while (buffers_.size() < tasks.size()) buffers_.emplace_back();
  charge_.set(buffers_.size() * kPartBytes);
  const auto start = [&](std::size_t part) {
    TextBuffer& buffer = buffers_[part % tasks.size()];
    buffer.clear();
    tasks[part % tasks.size()] = Task(workers_, [&format, part, &buffer] { format(part, buffer); });
  };
  for (std::size_t part = 0; part < tasks.size(); ++part) start(part);
  for (std::size_t part = 0; part < count; ++part) {
    Task& task = tasks[part % tasks.size()];
    // A worker that waited here for another one would leave its core idle.
    for (std::size_t later = 0; later < tasks.size() && !task.is_done(); ++later)
      tasks[(part + later) % tasks.size()].help();
    task.finish();
    output_.write_unbuffered(buffers_[part % tasks.size()].text());
    if (part + tasks.size() < count) start(part + tasks.size());
  }
}

}  // namespace pipex::pipeline
