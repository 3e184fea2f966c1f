#include "pipeline/profile/profile_builder.h"

namespace pipex::pipeline {

ProfileBuilder::ProfileBuilder(MemoryBudget& budget, Options options, const Reshaping& reshaping,
                               Selection& selection)
    : budget_(budget), options_(std::move(options)), charge_(budget, Owner::results) {
  options_.shrinking.fit_to(options_.details);
  if (!reshaping.any()) return;
  reshaper_ = std::make_shared<Reshaper>(reshaping, selection.take_places(),
                                         options_.details.has(Detail::stacks));
  options_.shrinking.reshape = [reshaper = reshaper_](Profile& profile) {
    return reshaper->apply(profile);
  };
  if (reshaping.needs_stacks()) options_.details |= Detail::stacks;
}

// All stacks go down the trie side by side, a level a step.
template <class StackAt>
void ProfileBuilder::extend(std::vector<Extension>& extensions, StackAt stack_at) {
  while (!extensions.empty()) {
    nodes_.resize(extensions.size());
    ids_.resize(extensions.size());
    for (std::size_t i = 0; i < extensions.size(); ++i)
      nodes_[i] = {stack_at(extensions[i].stack), frames_[extensions[i].next]};
    profile_.stacks.intern_all(nodes_, ids_);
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

void ProfileBuilder::commit(const std::function<void()>& visit) {
  extend(new_callers_, [this](u32 at) -> StackId& { return callers_[at]; });
  for (WaitingEntry& waiting : entries_) waiting.entry.stack = callers_[waiting.entry.stack];
  extend(new_tops_, [this](u32 at) -> StackId& { return entries_[at].entry.stack; });

  keys_.resize(entries_.size());
  ids_.resize(entries_.size());
  std::ranges::transform(entries_, keys_.begin(), &WaitingEntry::entry);
  profile_.entries.intern_all(keys_, ids_);
  for (std::size_t i = 0; i < ids_.size(); ++i)
    profile_.entries.value(ids_[i]) += entries_[i].weight;
  for (const auto& [time, nanoseconds, entry] : moments_) {
    const u32 id = ids_[static_cast<u32>(entry)];
    nanoseconds ? timeline_.add_lasting(time, *nanoseconds, id) : timeline_.add({time, id});
  }

  if (visit) visit();
  frames_.clear();
  callers_.resize(1);
  entries_.clear();
  moments_.clear();
  charge_.set(profile_.memory_use());
}

bool ProfileBuilder::is_over_quota() const {
  return options_.shrinking.size_with_view(profile_) > budget_.quota(quotas::kProfile);
}

bool ProfileBuilder::keep_to_quota() {
  if (!is_over_quota()) return false;
  renumber(shrink_to_quota(profile_, budget_, options_.shrinking));
  charge_.set(profile_.memory_use());
  return true;
}

void ProfileBuilder::finish() {
  if (reshaper_) renumber(reshape(profile_, budget_, options_.shrinking));
  charge_.set(profile_.memory_use());
}

void ProfileBuilder::clear() {
  profile_ = Profile();
  timeline_ = Timeline();
  charge_.set(0);
}

}  // namespace pipex::pipeline
