#include "pipeline/profile/profile_builder.h"

namespace pipex::pipeline {

ProfileBuilder::ProfileBuilder(MemoryBudget& budget, Options options, const Reshaping& reshaping,
                               Selection& selection)
    : budget_(budget),
      options_(std::move(options)),
      frames_charge_(budget, Owner::results),
      stacks_charge_(budget, Owner::results) {
  options_.shrinking.fit_to(options_.details);
  timeline_.bins = TimeBins(budget.quota(quotas::kTimeBins));
  if (!reshaping.any()) return;
  reshaper_ = std::make_shared<Reshaper>(reshaping, selection.take_symbol_filter(),
                                         options_.details.has(Detail::stacks));
  options_.shrinking.reshape = [reshaper = reshaper_](Profile& profile) {
    return reshaper->apply(profile);
  };
  if (reshaping.needs_stacks()) options_.details |= Detail::stacks;
}

void ProfileBuilder::queue_batch() {
  update_frames_charge();
  const std::lock_guard lock(queue_mutex_);
  queued_.splice(queued_.end(), open_, open_.begin());
  if (open_.empty()) open_.emplace_back();
}

void ProfileBuilder::insert_queued() {
  const std::lock_guard inserting(insert_mutex_);
  Batches batches;
  std::unique_lock lock(queue_mutex_);
  batches.swap(queued_);
  lock.unlock();
  for (StackBatch& batch : batches) {
    batch.insert_into(profile_);
    if (options_.keeps_time_bins) batch.add_moments_to(timeline_.bins, timeline_.first_sample_time);
    if (options_.keeps_timeline) batch.add_moments_to(timeline_);
  }
  if (!batches.empty()) update_stacks_charge();
  lock.lock();
  inserted_.splice(inserted_.end(), batches);
}

void ProfileBuilder::take_inserted(const std::function<void(const StackBatch&)>& visit) {
  Batches batches;
  std::unique_lock lock(queue_mutex_);
  batches.swap(inserted_);
  lock.unlock();
  for (StackBatch& batch : batches) {
    visit(batch);
    batch.clear();
  }
  open_.splice(open_.end(), batches);
}

void ProfileBuilder::commit(const std::function<void(const StackBatch&)>& visit) {
  queue_batch();
  insert_queued();
  take_inserted(visit);
}

void ProfileBuilder::update_frames_charge() { frames_charge_.set(profile_.memory_use_of_frames()); }

void ProfileBuilder::update_stacks_charge() {
  stacks_charge_.set(profile_.memory_use_of_stacks() + timeline_.bins.memory_use());
}

double ProfileBuilder::free_part() const {
  const auto size = static_cast<double>(options_.shrinking.size_with_view(profile_));
  return std::max(0.0, 1 - size / static_cast<double>(budget_.quota(quotas::kProfile)));
}

bool ProfileBuilder::is_over_quota() const {
  return options_.shrinking.size_with_view(profile_) > budget_.quota(quotas::kProfile);
}

bool ProfileBuilder::keep_to_quota() {
  if (!is_over_quota()) return false;
  renumber(shrink_to_quota(profile_, budget_, options_.shrinking));
  update_frames_charge();
  update_stacks_charge();
  return true;
}

void ProfileBuilder::finish() {
  open_ = Batches(1);
  if (reshaper_) renumber(reshape(profile_, budget_, options_.shrinking));
  update_frames_charge();
  update_stacks_charge();
}

void ProfileBuilder::clear() {
  profile_ = Profile();
  timeline_ = Timeline();
  timeline_.bins = TimeBins(budget_.quota(quotas::kTimeBins));
  frames_charge_.set(0);
  stacks_charge_.set(0);
}

}  // namespace pipex::pipeline
