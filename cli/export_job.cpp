#include "cli/export_job.h"

#include "cli/file_export.h"
#include "cli/store_export.h"

namespace pipex::cli {

ExportJob::ExportJob(Job& job, const ExportOptions& options, const Inputs* inputs)
    : job_(job),
      options_(options),
      // Of several inputs, the merger makes the choice.
      events_(inputs == nullptr || inputs->size() == 1 ? options.event : "") {
  check_event_choice(job.options, options.event);
  if (!options.is_for_store()) {
    destination_ = std::make_unique<FileExport>(job, options, inputs);
    return;
  }
  // A live stream cannot be read again, so its windows are always queued in case sending fails.
  const bool is_live = inputs == nullptr || (options.window_ns != 0 && !inputs->are_files());
  destination_ = std::make_unique<StoreExport>(
      job, options.output, options.labels,
      is_live ? options.queue.value_or(pipeline::WindowQueue::Options()) : options.queue);
}

void ExportJob::run(Inputs& inputs, Recorded recorded) {
  recorded_ = std::move(recorded);
  destination_->start(recorded_.times);
  read_merged(
      job_, inputs, [&](const Source& source) { return plan_for(source, inputs.size() == 1); },
      options_.event);
  destination_->finish();
}

stages::Plan ExportJob::plan_for(const Source& source, bool is_alone) {
  const auto deliver = [this](const pipeline::Profile& profile, const pipeline::Timeline& timeline,
                              u64 window) {
    recorded_.check();
    choose_events(profile);
    destination_->write(profile, timeline, events_, window);
  };
  stages::Plan plan = job_.plan(stages::Plan::Tracking::for_samples);
  plan.profiling = {.contents = {}, .deliver = deliver};
  if (options_.window_ns != 0) {
    require_times(source, is_alone, "--every");
    plan.profiling->windows = {.length = options_.window_ns,
                               .ends_empty_ones = weighs_waits(plan.weighing),
                               .trusts_silence = recorded_.is_unbuffered};
  }
  if (destination_->takes_parts())
    plan.profiling->contents.shrinking.hand_over = [this](const pipeline::Profile& part) {
      choose_events(part);
      destination_->add_part(part, events_);
    };
  destination_->complete_plan(source, is_alone, plan);
  input_name_ = source.name;
  is_checked_ = source.recording != nullptr;
  if (is_checked_) events_.check(*source.recording);
  return plan;
}

void ExportJob::choose_events(const pipeline::Profile& profile) {
  if (profile.event(0).is_unnamed()) events_ = pipeline::EventChoice("");
  if (!is_checked_) events_.check(profile, input_name_);
  events_.choose(job_.messages, profile);
  job_.budget.make_room(profile.memory_use());
}

}  // namespace pipex::cli
