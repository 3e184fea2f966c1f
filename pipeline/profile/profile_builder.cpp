#include "pipeline/profile/profile_builder.h"

namespace pipex::pipeline {

ProfileBuilder::ProfileBuilder(MemoryBudget& budget, Options options, const Reshaping& reshaping,
                               Selection& selection)
    : budget_(budget), options_(std::move(options)), charge_(budget, Owner::results) {
  options_.shrinking.fit_to(options_.details);
  timeline_.bins = TimeBins(budget.quota(quotas::kTimeBins));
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

// What came before the first sample is in no bin, as it is in no range of `--time +A,+B`.
void ProfileBuilder::add_to_bins(const WaitingMoment& moment, u32 entry) {
  const u64 origin = timeline_.first_sample_time;
  const u64 start = std::max(moment.time, origin);
  const u64 early = start - moment.time;
  if (origin == 0) return;
  if (!moment.lasts) return timeline_.bins.add(start - origin, entry, moment.period);
  if (early < moment.period)
    timeline_.bins.add_lasting(start - origin, moment.period - early, entry);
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
  for (const WaitingMoment& moment : moments_) {
    const u32 id = ids_[static_cast<u32>(moment.entry)];
    if (options_.keeps_time_bins) add_to_bins(moment, id);
    if (!options_.keeps_timeline) continue;
    moment.lasts ? timeline_.add_lasting(moment.time, moment.period, id)
                 : timeline_.add({moment.time, id});
  }

  if (visit) visit();
  frames_.clear();
  callers_.resize(1);
  entries_.clear();
  moments_.clear();
  update_charge();
}

bool ProfileBuilder::is_over_quota() const {
  return options_.shrinking.size_with_view(profile_) > budget_.quota(quotas::kProfile);
}

bool ProfileBuilder::keep_to_quota() {
  if (!is_over_quota()) return false;
  renumber(shrink_to_quota(profile_, budget_, options_.shrinking));
  update_charge();
  return true;
}

void ProfileBuilder::finish() {
  if (reshaper_) renumber(reshape(profile_, budget_, options_.shrinking));
  update_charge();
}

void ProfileBuilder::clear() {
  profile_ = Profile();
  timeline_ = Timeline();
  timeline_.bins = TimeBins(budget_.quota(quotas::kTimeBins));
  charge_.set(0);
}

}  // namespace pipex::pipeline
