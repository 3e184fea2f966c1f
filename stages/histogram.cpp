#include "stages/histogram.h"

#include <chrono>

namespace pipex::stages {

using pipeline::ProfileBuilder;

Histogram::Histogram(const Parts& parts, const Options& options, Deliver deliver,
                     std::shared_ptr<ProfileBuilder> builder)
    : parts_(parts),
      window_ns_(options.window_ns),
      builder_(builder ? std::move(builder)
                       : std::make_shared<ProfileBuilder>(
                             parts, ProfileBuilder::Options{options.details, options.keeps_timeline,
                                                            options.pruning})),
      deliver_(std::move(deliver)) {}

u64 Histogram::window_of(const pipeline::Sample& sample) {
  if (!first_time_) first_time_ = sample.time;
  return (sample.time - std::min(sample.time, *first_time_)) / window_ns_;
}

void Histogram::on_batch(const pipeline::Batch& batch) {
  std::size_t first = 0;
  for (std::size_t at = 0; window_ns_ != 0 && at < batch.samples.size(); ++at) {
    // A sample that comes late joins the current window, since its own is written.
    const u64 window = window_of(batch.samples[at]);
    if (window <= window_) continue;
    builder_->add(batch.samples.subspan(first, at - first));
    deliver();
    builder_->clear();
    window_ = window;
    first = at;
  }
  builder_->add(batch.samples.subspan(first));
  Stage::on_batch(batch);
}

void Histogram::deliver() {
  pipeline::Profile& profile = builder_->described_profile();
  // A store needs a time for each window. On a live stream, the first one has just ended.
  if (profile.wall_clock_offset_ns == 0 && window_ns_ != 0 && parts_.recording.origin.is_live) {
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    if (guessed_clock_offset_ == 0)
      guessed_clock_offset_ = static_cast<u64>(now.count()) - profile.last_time;
    profile.wall_clock_offset_ns = guessed_clock_offset_;
  }
  deliver_(profile, builder_->timeline(), window_);
}

void Histogram::on_end() {
  // All that can be loaded again makes room for writing the result.
  parts_.locations.clear();
  parts_.unwind_rules.clear();
  builder_->forget_conversions();
  pipeline::MemoryBudget& budget = parts_.budget;
  budget.make_room(budget.used(pipeline::Owner::results) +
                   budget.share(pipeline::shares::kWritingResults));
  deliver();
  Stage::on_end();
}

}  // namespace pipex::stages
