#include "stages/ordered_events.h"

#include <algorithm>

namespace pipex::stages {
OrderedEvents::OrderedEvents(const Parts& parts)
    : recording_(parts.recording),
      held_(parts.budget, [this, &budget = parts.budget](const pipeline::Batch& batch) {
        send(batch);
        budget.enforce_limit();
      }) {}

void OrderedEvents::on_batch(const pipeline::Batch& batch) {
  // If maps have no times, sorting would let them overtake the samples before them.
  if (recording_.origin.is_sorted || !recording_.has_times_on_all_records()) return send(batch);
  held_.push(batch.events);
  if (!held_.shed_if_over_budget()) return;
  ++recording_.tally.early_flushes;
  Stage::on_round();
}

void OrderedEvents::send(const pipeline::Batch& batch) {
  if (recording_.first_sample_time == 0) [[unlikely]] {
    const auto first = std::ranges::find_if(batch.events, [](const pipeline::Event& event) {
      return event.is_sample() && event.time != 0;
    });
    if (first != batch.events.end()) recording_.first_sample_time = first->time;
  }
  Stage::on_batch(batch);
}

void OrderedEvents::on_round() {
  if (!held_.empty()) {
    const u64 final_after_next_round = held_.latest_time();
    held_.deliver_up_to(final_up_to_);
    final_up_to_ = final_after_next_round;
  }
  Stage::on_round();
}

void OrderedEvents::on_silence(u64 nanoseconds) {
  if (nanoseconds >= flush_timeout_ns_ && !held_.empty()) {
    held_.deliver_all();
    Stage::on_pause();
  }
  Stage::on_silence(nanoseconds);
}

void OrderedEvents::on_end() {
  held_.deliver_all();
  recording_.tally.late_events += held_.late_events();
  Stage::on_end();
}
}  // namespace pipex::stages
