#include "stages/histogram.h"

#include <algorithm>

namespace pipex::stages {

using pipeline::ProfileBuilder;

Histogram::Histogram(const Parts& parts, const Options& options, Deliver deliver,
                     std::shared_ptr<ProfileBuilder> builder)
    : parts_(parts),
      delivers_empty_windows_(options.delivers_empty_windows),
      builder_(builder ? std::move(builder)
                       : std::make_shared<ProfileBuilder>(
                             parts, ProfileBuilder::Options{options.details, options.keeps_timeline,
                                                            options.pruning})),
      deliver_(std::move(deliver)) {
  if (options.window_ns != 0) own_clock_.emplace(options.window_ns);
}

void Histogram::on_batch(const pipeline::Batch& batch) {
  std::size_t first = 0;
  for (std::size_t at = 0; own_clock_ && at < batch.samples.size(); ++at) {
    const u64 time = batch.samples[at].time;
    own_clock_->begin(time);
    if (!own_clock_->is_past(time)) continue;
    builder_->add(batch.samples.subspan(first, at - first));
    on_window_end(own_clock_->current());
    own_clock_->skip_to(time);
    first = at;
  }
  builder_->add(batch.samples.subspan(first));
  Stage::on_batch(batch);
}

void Histogram::deliver(const pipeline::Window& window) {
  pipeline::Profile& profile = builder_->described_profile();
  if (profile.wall_clock_offset_ns == 0) profile.wall_clock_offset_ns = window.guessed_clock_offset;
  profile.window =
      window.end != 0 ? pipeline::TimeSpan{window.start, window.end} : pipeline::TimeSpan();
  has_delivered_ = true;
  deliver_(profile, builder_->timeline(), window.number);
}

void Histogram::on_window_end(const pipeline::Window& window) {
  has_ended_ = window.is_last;
  if (builder_->has_samples() || (window.is_last ? !has_delivered_ : delivers_empty_windows_))
    deliver(window);
  builder_->clear();
  Stage::on_window_end(window);
}

void Histogram::on_end() {
  if (has_ended_) return Stage::on_end();
  // All that can be loaded again makes room for writing the result.
  parts_.locations.clear();
  parts_.unwind_rules.clear();
  builder_->forget_conversions();
  pipeline::MemoryBudget& budget = parts_.budget;
  budget.make_room(budget.used(pipeline::Owner::results) +
                   budget.quota(pipeline::quotas::kWritingResults));
  deliver(own_clock_ ? own_clock_->current() : pipeline::Window());
  Stage::on_end();
}

}  // namespace pipex::stages
