#include "pipeline/profile/entry_batch.h"

#include "pipeline/core/backwards.h"

namespace pipex::pipeline {

void EntryBatch::add_callers(std::span<const Frame> frames, StackId& result) {
  const auto first = static_cast<u32>(frames_.size());
  for (const Frame& frame : backwards(frames)) converter_.append_frames(frame, frames_);
  result = 0;
  if (!frames.empty()) climbs_.push_back({first, static_cast<u32>(frames_.size()), &result});
}

void EntryBatch::add(u32 label, const Frame& leaf, const Frame& top, const StackId& callers,
                     Weight weight) {
  entries_.push_back({label, converter_.leaf_of(leaf), 0});
  const auto first = static_cast<u32>(frames_.size());
  if (has_stacks_) converter_.append_frames(top, frames_);
  pending_.push_back({first, static_cast<u32>(frames_.size()), &callers, weight});
}

void EntryBatch::climb() {
  while (!climbs_.empty()) {
    nodes_.resize(climbs_.size());
    ids_.resize(climbs_.size());
    for (std::size_t i = 0; i < climbs_.size(); ++i)
      nodes_[i] = {*climbs_[i].stack, frames_[climbs_[i].next]};
    profile_.stacks.intern_all(nodes_, ids_);
    std::size_t left = 0;
    for (std::size_t i = 0; i < climbs_.size(); ++i) {
      const Climb step{climbs_[i].next + 1, climbs_[i].end, climbs_[i].stack};
      *step.stack = ids_[i];
      climbs_[left] = step;
      left += step.next < step.end ? 1 : 0;
    }
    climbs_.resize(left);
  }
}

void EntryBatch::commit() {
  if (has_stacks_) {
    climb();
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      entries_[i].stack = *pending_[i].callers;
      climbs_.push_back({pending_[i].first_frame, pending_[i].end_frame, &entries_[i].stack});
    }
    climb();
  }
  ids_.resize(entries_.size());
  profile_.entries.intern_all(entries_, ids_);
  for (std::size_t i = 0; i < ids_.size(); ++i)
    profile_.entries.value(ids_[i]) += pending_[i].weight;
  frames_.clear();
  pending_.clear();
  entries_.clear();
}

}  // namespace pipex::pipeline
