#include "packaging/api/user_stages.h"

namespace pipex::api {

void UserStages::process(pipeline::SampleBatch& batch) {
  for (pipeline::Sample& sample : batch.samples)
    sample.is_selected = sample.is_selected && keeps(batch, sample);
}

bool UserStages::keeps(const pipeline::SampleBatch& batch, const pipeline::Sample& sample) {
  while (event_names_.size() <= sample.event)
    event_names_.push_back(recording_.event_name(event_names_.size()));
  stack_.clear();
  batch.for_each_frame(sample, [this](const pipeline::Frame& frame) { add_frames(frame); });
  if (stack_.empty()) add_frames(batch.leaf_of(sample));
  const pipeline::SampledThread& thread = batch.thread_of(sample);
  const Samples shown{.event = event_names_[sample.event],
                      .command = thread.comm,
                      .pid = thread.pid,
                      .tid = thread.tid,
                      .stack = stack_,
                      .count = 1,
                      .period = sample.period};
  return std::ranges::all_of(stages_, [&](pipex::SampleStage& stage) {
    return stage.on_sample(shown, {sample.time, sample.cpu});
  });
}

void UserStages::add_frames(const pipeline::Frame& frame) {
  const pipeline::Location& location = *frame.location;
  const StackFrame outer{
      .function = location.name().text,
      .module = is_mapped(frame) ? location.module().path->text : "",
      .build_id = location.module().build_id->text,
      .file = "",
      .address = formats::address_of(location.module().segments, location.offset),
      .is_in_kernel = formats::is_kernel(frame.mode)};
  if (location.sources().empty()) stack_.push_back(outer);
  for (const pipeline::SourceFrame& source : location.sources()) {
    StackFrame& added = stack_.emplace_back(outer);
    added.is_inlined = !source.function->empty();
    if (added.is_inlined) added.function = source.function->text;
    added.file = source.file->text;
    added.line = source.file->empty() ? 0 : source.line;
  }
}

void UserStages::on_end() {
  for (pipex::SampleStage& stage : stages_) stage.on_end();
}

}  // namespace pipex::api
