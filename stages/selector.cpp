#include "stages/selector.h"

#include "pipeline/recording/switch_sources.h"
#include "pipeline/symbols/location.h"

namespace pipex::stages {

void Selector::process(pipeline::SampleBatch& batch) {
  if (selects_switches_)
    std::erase_if(batch.events,
                  [this](const pipeline::Event& event) { return !keeps_record(event); });
  std::erase_if(batch.samples, [this](const pipeline::Sample& sample) {
    if (sample.wake_up != pipeline::WakeUp::none) return false;
    if (sample.cpu == -1 && !selection_.cpus.empty())
      throw std::runtime_error(
          "--cpu needs samples that name their CPU; record with --sample-cpu or -a");
    return !selection_.has_moment(sample.time, sample.cpu);
  });
  std::vector<bool> has_thread;
  has_thread.reserve(batch.threads.size());
  for (const pipeline::SampledThread& thread : batch.threads)
    has_thread.push_back(selection_.has_task(thread.pid, thread.tid, thread.comm));
  std::vector<std::optional<bool>> has_stack(selection_.needs_locations() ? batch.stacks.size()
                                                                          : 0);
  for (pipeline::Sample& sample : batch.samples) {
    if (sample.wake_up != pipeline::WakeUp::none) continue;
    sample.is_selected = sample.is_selected && has_thread[sample.thread];
    if (has_stack.empty() || !sample.is_selected) continue;
    std::optional<bool>& known = has_stack[sample.stack];
    if (!known) known = passes_symbol_filter(batch, sample);
    sample.is_selected = *known;
  }
}

bool Selector::passes_symbol_filter(const pipeline::Frame& frame) const {
  const pipeline::Location& location = *frame.location;
  const auto has_function = [&](const pipeline::Name* name) {
    return selection_.has_symbol(location.module().name->text, location.module().path->text,
                                 name->text);
  };
  return has_function(&location.name()) ||
         (selection_.looks_at_callers &&
          std::ranges::any_of(location.sources(), has_function, &pipeline::SourceFrame::function));
}

bool Selector::passes_symbol_filter(const pipeline::SampleBatch& batch,
                                    const pipeline::Sample& sample) const {
  bool is_in = passes_symbol_filter(batch.leaf_of(sample));
  const auto look_at = [&](const pipeline::Frame& frame) {
    is_in = is_in || passes_symbol_filter(frame);
  };
  if (selection_.looks_at_callers) {
    batch.for_each_frame(sample, look_at);
  } else {
    std::ranges::for_each(batch.frames_in(batch.stacks[sample.stack].branches), look_at);
  }
  return is_in;
}

bool Selector::keeps_record(const pipeline::Event& event) const {
  using pipeline::SwitchSources;
  if (!SwitchSources::is_switch_record(event) || SwitchSources::ends_selection(event)) return true;
  const auto id = parts_.recording.sample_id(event);
  return selection_.has_moment(id.time, id.cpu) &&
         selection_.has_task(id.pid, id.tid,
                             parts_.tasks.machine_of_record(event).thread(id.pid, id.tid).comm);
}

}  // namespace pipex::stages
