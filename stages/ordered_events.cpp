#include "stages/ordered_events.h"

namespace pipex::stages {
OrderedEvents::OrderedEvents(pipeline::Session& session)
    : recording_(session.recording),
      held_(session.budget, [this, &session](const pipeline::Batch& batch) {
        Stage::on_batch(batch);
        session.budget.settle();
      }) {}

void OrderedEvents::on_batch(const pipeline::Batch& batch) {
  // If maps have no times, sorting would let them overtake the samples before them.
  if (recording_.origin.is_sorted || !recording_.has_times_on_all_records())
    return Stage::on_batch(batch);
  held_.push(batch.events);
  if (!held_.shed_if_over_budget()) return;
  ++recording_.tally.early_flushes;
  Stage::on_round();
}

void OrderedEvents::on_round() {
  if (!held_.empty()) held_.deliver_up_to(std::exchange(final_up_to_, held_.latest_time()));
  Stage::on_round();
}

void OrderedEvents::on_end() {
  held_.deliver_all();
  recording_.tally.late_events += held_.late_events();
  Stage::on_end();
}
}  // namespace pipex::stages
