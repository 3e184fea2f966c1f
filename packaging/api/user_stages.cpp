#include "packaging/api/user_stages.h"

namespace pipex::api {

void UserStages::on_batch(const pipeline::Batch& batch) {
  samples_.assign(batch.samples.begin(), batch.samples.end());
  for (pipeline::Sample& sample : samples_) sample.selected = sample.selected && keeps(sample);
  Stage::on_batch({batch.events, samples_});
}

bool UserStages::keeps(const pipeline::Sample& sample) {
  while (event_names_.size() <= sample.attr)
    event_names_.push_back(recording_.event_name(event_names_.size()));
  stack_.clear();
  for (const pipeline::Frame& frame : sample.stack) add_frames(frame);
  if (stack_.empty()) add_frames(sample.leaf);
  const Samples shown{.event = event_names_[sample.attr],
                      .command = sample.thread->comm,
                      .pid = sample.pid,
                      .tid = sample.tid,
                      .stack = stack_,
                      .count = 1,
                      .period = sample.period};
  return std::ranges::all_of(stages_, [&](SampleStage& stage) {
    return stage.on_sample(shown, {sample.time, sample.cpu});
  });
}

void UserStages::add_frames(const pipeline::Frame& frame) {
  const pipeline::Location& location = locations_[frame.location];
  const pipeline::Module& module = locations_.module_of(location);
  const StackFrame outer{
      .function = locations_.text(location.function),
      .module = frame.location != pipeline::kUnmapped ? locations_.text(module.path) : "",
      .build_id = locations_.text(module.build_id),
      .file = "",
      .address = formats::address_of(module.segments, location.offset),
      .is_in_kernel = formats::is_kernel(frame.mode)};
  const auto sources = locations_.sources_of(location);
  if (sources.empty()) stack_.push_back(outer);
  for (const pipeline::SourceFrame& source : sources) {
    StackFrame& added = stack_.emplace_back(outer);
    added.is_inlined = source.function != 0;
    if (added.is_inlined) added.function = locations_.text(source.function);
    added.file = locations_.text(source.file);
    added.line = source.file != 0 ? source.line : 0;
  }
}

void UserStages::on_end() {
  for (SampleStage& stage : stages_) stage.on_end();
  Stage::on_end();
}

}  // namespace pipex::api
