#include "stages/sample_aggregator.h"

#include "pipeline/profile/generated_names.h"
#include "pipeline/recording/switch_sources.h"

namespace pipex::stages {

void SampleAggregator::process(pipeline::SampleBatch& batch) {
  if (batch.samples.empty()) return;
  // A part of the profile may be handed over at any sample.
  if (!std::exchange(has_events_, true)) {
    describe_events();
    builder_.set_first_sample_time(parts_.recording.first_sample_time);
  }
  builder_.profile().total_of(static_cast<u32>(builder_.profile().events.size() - 1));
  converter_.add(batch);
}

void SampleAggregator::describe_events() {
  const pipeline::Recording& recording = parts_.recording;
  pipeline::Profile& profile = builder_.profile();
  profile.wall_clock_offset_ns = recording.wall_clock_offset_ns();
  profile.events.clear();
  if (options_.weighing != pipeline::Weighing::periods) {
    const pipeline::EventType* on_cpu = pipeline::SwitchSources(recording).on_cpu_event();
    return profile.events.push_back({.name = std::string(name_of(options_.weighing)),
                                     .counts_nanoseconds = weighs_waits(options_.weighing) ||
                                                           on_cpu == nullptr ||
                                                           on_cpu->attr.is_clock()});
  }
  for (const pipeline::EventType& type : recording.events()) {
    profile.events.push_back({.name = recording.event_name(profile.events.size()),
                              .counts_nanoseconds = type.attr.is_clock() || type.is_off_cpu,
                              .is_dummy = type.attr.is_dummy(),
                              .leader = type.leader,
                              .group_name = type.group_name});
  }
}

void SampleAggregator::describe_quality() {
  using enum formats::RecordType;
  const pipeline::Tally& tally = parts_.recording.tally;
  builder_.profile().quality = {.lost_samples = tally.lost_samples(),
                                .kept_samples = tally.of(sample) + tally.of(context_switch) +
                                                tally.of(context_switch_cpu_wide),
                                .cut_stacks = tally.cut_stacks,
                                .is_damaged = parts_.recording.origin.is_damaged,
                                .was_throttled = tally.of(throttle) > 0};
}

void SampleAggregator::deliver(const pipeline::Window& window) {
  pipeline::Profile& profile = builder_.profile();
  if (const auto lock = parts_.budget.lock_evictable();
      const auto new_ids = revise_generated_names(profile, parts_.generated_code, parts_.problems,
                                                  builder_.details()))
    builder_.renumber(*new_ids);
  builder_.finish();
  describe_events();
  describe_quality();
  warn_if_shrunk(profile, parts_.budget, parts_.messages);
  if (profile.wall_clock_offset_ns == 0) profile.wall_clock_offset_ns = window.guessed_clock_offset;
  profile.window =
      window.end != 0 ? pipeline::TimeSpan{window.start, window.end} : pipeline::TimeSpan();
  has_delivered_ = true;
  options_.deliver(profile, builder_.timeline(), window.number);
}

void SampleAggregator::on_window_end(const pipeline::Window& window) {
  has_ended_ = window.is_last;
  const bool has_samples =
      std::ranges::any_of(builder_.profile().totals, &pipeline::Weight::samples);
  if (has_samples || (window.is_last ? !has_delivered_ : options_.delivers_empty_windows))
    deliver(window);
  builder_.clear();
  converter_.forget();
  has_events_ = false;
}

void SampleAggregator::on_end() {
  if (has_ended_) return;
  converter_.forget();
  pipeline::MemoryBudget& budget = parts_.budget;
  budget.make_room(budget.used(pipeline::Owner::results) +
                   budget.quota(pipeline::quotas::kWritingResults));
  deliver({});
}

}  // namespace pipex::stages
