#include "pipeline/symbols/unwind_job.h"

namespace pipex::pipeline {

void UnwindJob::add(const Event& event) {
  const auto is_its_chunk = [&event](const ChunkRef& chunk) { return chunk.get() == event.chunk; };
  if (std::none_of(chunks_.rbegin(), chunks_.rend(), is_its_chunk)) {
    chunks_.push_back(event.chunk->shared_from_this());
    bytes_ += event.chunk->footprint();
  }
  items_.push_back({event});
}

void UnwindJob::add(const Event& sample, const Dump& dump, const AddressSpace& maps) {
  add(sample);
  const auto known = std::ranges::find(spaces_, maps.stamp(), &AddressSpace::stamp);
  items_.back().dump = dump;
  items_.back().space = static_cast<u32>(known - spaces_.begin());
  if (known == spaces_.end()) spaces_.push_back(maps);
}

void UnwindJob::start(WorkerPool& workers, const UnwindRules& rules) {
  rules_.follow(rules);
  task_ = Task(workers, [this] { walk_all(); });
}

void UnwindJob::walk_all() {
  // Most walks stay near the top of the stack.
  constexpr std::size_t kUsualDepth = 2 * kKiB;
  for (Item& item : items_) {
    if (&item != &items_.back()) {
      const Dump& next = (&item + 1)->dump;
      formats::prefetch_all(next.registers.values.bytes());
      formats::prefetch_all(next.stack.first(std::min(next.stack.size(), kUsualDepth)));
    }
    const Dump& dump = item.dump;
    const auto state = dump.abi != nullptr
                           ? formats::FrameState::from_sample(*dump.abi, dump.registers, dump.stack)
                           : std::nullopt;
    if (!state) continue;
    item.first_frame = static_cast<u32>(frames_.size());
    item.ending = walk_stack(*state, *dump.abi, spaces_[item.space], rules_, frames_);
    item.end_frame = static_cast<u32>(frames_.size());
  }
}

void UnwindJob::clear() {
  task_ = {};
  items_.clear();
  chunks_.clear();
  spaces_.clear();
  frames_.clear();
  bytes_ = 0;
}

}  // namespace pipex::pipeline
