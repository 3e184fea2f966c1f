#include "pipeline/symbols/unwind_job.h"

namespace pipex::pipeline {

void UnwindJob::add(const Event& event) {
  const auto is_its_chunk = [&event](const ChunkRef& chunk) { return chunk.get() == event.chunk; };
  if (std::none_of(chunks_.rbegin(), chunks_.rend(), is_its_chunk)) {
    chunks_.push_back(event.chunk->shared_from_this());
    pinned_bytes_ += event.chunk->footprint();
  }
  events_.push_back(event);
}

void UnwindJob::add_dump(const StackDump& dump, const AddressSpace& maps) {
  const auto known = std::ranges::find(spaces_, maps.code_stamp(), &AddressSpace::code_stamp);
  walks_.push_back({events_.back().data, dump, static_cast<u32>(known - spaces_.begin())});
  if (known == spaces_.end()) spaces_.push_back(maps);
}

void UnwindJob::start(WorkerPool& workers, const UnwindRules& rules) {
  rules_.follow(rules);
  task_ = Task(workers, [this] { walk_all(); });
}

void UnwindJob::walk_all() {
  constexpr std::size_t kUsualDepth = 2 * kKiB;  // Most walks stay near the top of the stack.
  rules_.prefetch();  // The stream has pushed them out of the CPU's cache since the last job.
  for (std::size_t at = 0; at < walks_.size(); ++at) {
    if (at + 1 < walks_.size()) {
      const StackDump& next = walks_[at + 1].dump;
      formats::prefetch_all(next.registers.values.bytes());
      formats::prefetch_all(next.stack.first(std::min(next.stack.size(), kUsualDepth)));
    }
    Walk& walk = walks_[at];
    const auto state = walk.dump.first_frame();
    if (!state) continue;
    walk.first_frame = static_cast<u32>(frames_.size());
    walk.ending = walk_stack(*state, *walk.dump.abi, spaces_[walk.space], rules_, frames_);
    walk.end_frame = static_cast<u32>(frames_.size());
  }
}

std::optional<UnwindJob::Walked> UnwindJob::walk_of(const Event& sample, const AddressSpace& maps,
                                                    const UnwindRules& rules) {
  if (next_walk_ == walks_.size() || walks_[next_walk_].record != sample.data) return std::nullopt;
  const Walk& walk = walks_[next_walk_++];
  if (!walk.ending || spaces_[walk.space].code_stamp() != maps.code_stamp() ||
      !rules_.follows(rules))
    return std::nullopt;
  return Walked{*walk.ending,
                std::span(frames_).subspan(walk.first_frame, walk.end_frame - walk.first_frame)};
}

void UnwindJob::clear() {
  task_ = {};
  events_.clear();
  round_ends_.clear();
  chunks_.clear();
  walks_.clear();
  next_walk_ = 0;
  spaces_.clear();
  frames_.clear();
  pinned_bytes_ = 0;
}

}  // namespace pipex::pipeline
