#include "pipeline/io/ordered_text.h"

#include "pipeline/io/in_order.h"

namespace pipex::pipeline {

OrderedText::OrderedText(WorkerPool& workers, MemoryBudget& budget, Output& output,
                         std::size_t parts_per_worker)
    : workers_(workers),
      output_(output),
      most_buffers_(std::min<u64>(parts_per_worker * workers.size() + 1,
                                  budget.quota(quotas::kFormattedText) / kPartBytes)),
      charge_(budget, Owner::output) {}

void OrderedText::write(std::size_t count, const Format& format) {
  while (buffers_.size() < std::min(count, most_buffers_))
    buffers_.emplace_back(kPartBytes * 3 / 2);
  is_too_long_.resize(buffers_.size());
  charge_.set(buffers_.size() * kPartBytes);
  const auto make = [&](std::size_t part, std::size_t slot) {
    try {
      buffers_[slot].clear();
      format(part, buffers_[slot]);
      is_too_long_[slot] = false;
    } catch (const TextBuffer::TooLong&) {
      is_too_long_[slot] = true;
    }
  };
  run_in_order(workers_, count, most_buffers_, make, [&](std::size_t part, std::size_t slot) {
    is_too_long_[slot] ? format(part, output_) : output_.write_unbuffered(buffers_[slot].text());
  });
}

}  // namespace pipex::pipeline
