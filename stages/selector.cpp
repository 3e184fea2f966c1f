#include "stages/selector.h"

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
    const auto matches = [this](const pipeline::Frame& frame) {
      return has_location(frame.location);
    };
    const bool is_in_place =
        matches(sample.leaf) ||
        std::ranges::any_of(selection_.looks_at_callers ? sample.stack : sample.branches, matches);
    samples_.emplace_back(sample).selected =
        is_in_place && selection_.has_task(sample.pid, sample.tid, sample.thread->comm);
  }
  Stage::on_batch({batch.events, samples_});
}

bool Selector::has_location(pipeline::LocationId id) const {
  const auto& locations = session_.locations;
  const auto& module = locations.module_of(locations[id]);
  const auto has_function = [&](pipeline::StringId name) {
    return selection_.has_place(locations.text(module.name), locations.text(module.path),
                                locations.text(name));
  };
  return has_function(locations[id].function) ||
         (selection_.looks_at_callers &&
          std::ranges::any_of(locations.sources_of(locations[id]), has_function,
                              &pipeline::SourceFrame::function));
}

bool Selector::keeps_record(const pipeline::Event& event) {
  if (event.type != formats::RecordType::context_switch &&
      event.type != formats::RecordType::context_switch_cpu_wide)
    return true;
  const auto id = session_.recording.sample_id(event);
  return selection_.has_moment(id.time, id.cpu) &&
         selection_.has_task(id.pid, id.tid,
                             session_.machine_of_record(event).thread(id.pid, id.tid).comm);
}
}  // namespace pipex::stages
