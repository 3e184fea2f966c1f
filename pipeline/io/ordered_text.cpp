#include "pipeline/io/ordered_text.h"

#include "pipeline/io/in_order.h"

namespace pipex::pipeline {

OrderedText::OrderedText(WorkerPool& workers, MemoryBudget& budget, Output& output,
                         std::size_t parts_per_job)
    : workers_(workers),
      output_(output),
      most_buffers_(std::min<u64>(workers.parts_at_once(parts_per_job),
                                  budget.quota(quotas::kFormattedText) / kPartBytes)),
      charge_(budget, Owner::output) {}

void OrderedText::write(std::size_t count, const Format& format) {
  std::vector<std::shared_ptr<TextBuffer>> texts(std::min(count, most_buffers_));
  charge_.set(std::max(charge_.bytes(), texts.size() * kPartBytes));
  const auto make = [&](std::size_t part, std::size_t slot) {
    try {
      texts[slot] =
          buffers_.borrow([] { return std::make_unique<TextBuffer>(kPartBytes * 3 / 2); });
      texts[slot]->clear();
      format(part, *texts[slot]);
    } catch (const TextBuffer::TooLong&) {
      texts[slot] = nullptr;
    }
  };
  run_in_order(workers_, count, most_buffers_, make, [&](std::size_t part, std::size_t slot) {
    const auto text = std::move(texts[slot]);
    text ? output_.write_unbuffered(text->text()) : format(part, output_);
  });
}

}  // namespace pipex::pipeline
