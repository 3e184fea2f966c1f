#include "pipeline/io/ordered_text.h"

#include <algorithm>
#include <vector>

namespace pipex::pipeline {

void write_in_order(WorkerPool& pool, std::size_t count,
                    const std::function<void(std::size_t, std::string&)>& format, Output& output) {
  if (count == 1) {
    std::string text;
    format(0, text);
    return output.write(text);
  }
  constexpr std::size_t kMostPartsAtOnce = 12;
  struct Part {
    std::string text;
    Task task;
  };
  std::vector<Part> parts(
      std::min<std::size_t>({count, pool.has_workers() ? 4 * pool.jobs() : 1, kMostPartsAtOnce}));
  const auto start = [&](std::size_t number) {
    Part& part = parts[number % parts.size()];
    part.text.clear();
    if (number < count) part.task = Task(pool, [&, number] { format(number, part.text); });
  };
  for (std::size_t number = 0; number < parts.size(); ++number) start(number);
  for (std::size_t number = 0; number < count; ++number) {
    Part& part = parts[number % parts.size()];
    // Rather than wait for the worker that has this part, take on later ones.
    for (std::size_t later = 0; later < parts.size() && !part.task.is_done(); ++later)
      parts[(number + later) % parts.size()].task.help();
    part.task.finish();
    output.write(part.text);
    start(number + parts.size());
  }
}

}  // namespace pipex::pipeline
