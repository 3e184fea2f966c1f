#include "pipeline/profile/stack_batch.h"

namespace pipex::pipeline {

// All stacks go down the trie side by side, a level a step.
template <class StackAt>
void StackBatch::extend(InternTable<StackNode>& stacks, std::vector<Extension>& extensions,
                        StackAt stack_at) {
  while (!extensions.empty()) {
    nodes_.resize(extensions.size());
    ids_.resize(extensions.size());
    for (std::size_t i = 0; i < extensions.size(); ++i)
      nodes_[i] = {stack_at(extensions[i].stack), frames_[extensions[i].next]};
    stacks.intern_all(nodes_, ids_);
    std::size_t left = 0;
    for (std::size_t i = 0; i < extensions.size(); ++i) {
      const Extension rest{extensions[i].next + 1, extensions[i].end, extensions[i].stack};
      stack_at(rest.stack) = ids_[i];
      extensions[left] = rest;
      left += rest.next < rest.end ? 1 : 0;
    }
    extensions.resize(left);
  }
}

void StackBatch::insert_into(Profile& profile) {
  extend(profile.stacks, new_callers_, [this](u32 at) -> StackId& { return callers_[at]; });
  for (ProfileEntry& entry : entries_) entry.stack = callers_[entry.stack];
  extend(profile.stacks, new_tops_, [this](u32 at) -> StackId& { return entries_[at].stack; });

  ids_.resize(entries_.size());
  profile.entries.intern_all(entries_, ids_);
  for (std::size_t i = 0; i < ids_.size(); ++i) profile.entries.value(ids_[i]) += weights_[i];
}

void StackBatch::add_moments_to(Timeline& timeline) const {
  for (const Moment& moment : moments_) {
    const u32 id = ids_[static_cast<u32>(moment.entry)];
    const auto period = static_cast<u32>(std::min<u64>(moment.period, Timeline::kMostAmount));
    moment.lasts ? timeline.add_lasting(moment.time, moment.period, id)
                 : timeline.add({moment.time, id, period});
  }
}

// What came before the first sample is in no bin, as it is in no range of `--time +A,+B`.
void StackBatch::add_moments_to(TimeBins& bins, u64 first_sample_time) const {
  if (first_sample_time == 0) return;
  for (const Moment& moment : moments_) {
    const u32 id = ids_[static_cast<u32>(moment.entry)];
    const u64 start = std::max(moment.time, first_sample_time);
    const u64 early = start - moment.time;
    if (!moment.lasts) {
      bins.add(start - first_sample_time, id, moment.period);
    } else if (early < moment.period) {
      bins.add_lasting(start - first_sample_time, moment.period - early, id);
    }
  }
}

void StackBatch::clear() {
  frames_.clear();
  callers_.resize(1);
  hashes_.clear();
  entries_.clear();
  weights_.clear();
  moments_.clear();
}

}  // namespace pipex::pipeline
