#include "stages/selector.h"

#include "pipeline/profile/place_filter.h"

namespace pipex::stages {
void Selector::on_batch(const pipeline::Batch& batch) {
  if (!batch.has_sample_records()) {
    if (keeps_record(batch.events[0])) Stage::on_batch(batch);
    return;
  }
  samples_.clear();
  for (const auto& sample : batch.samples) {
    if (sample.cpu == -1 && !selection_.cpus.empty())
      throw std::runtime_error(
          "--cpu needs samples that name their CPU; record with --sample-cpu or -a");
    if (!selection_.has_moment(sample.time, sample.cpu)) continue;
    const auto has_any = [this](std::span<const pipeline::Frame> frames) {
      return pipeline::is_in_selected_place(selection_, parts_.locations, frames);
    };
    const bool is_in_place = has_any({&sample.leaf, 1}) ||
                             has_any(selection_.looks_at_callers ? sample.stack : sample.branches);
    samples_.emplace_back(sample).selected =
        is_in_place && selection_.has_task(sample.pid, sample.tid, sample.thread->comm);
  }
  Stage::on_batch({batch.events, samples_});
}

bool Selector::keeps_record(const pipeline::Event& event) {
  if (event.type != formats::RecordType::context_switch &&
      event.type != formats::RecordType::context_switch_cpu_wide)
    return true;
  const auto id = parts_.recording.sample_id(event);
  return selection_.has_moment(id.time, id.cpu) &&
         selection_.has_task(id.pid, id.tid,
                             parts_.tasks.machine_of_record(event).thread(id.pid, id.tid).comm);
}
}  // namespace pipex::stages
