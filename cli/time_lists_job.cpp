#include "cli/time_lists_job.h"

#include <fmt/core.h>

#include "pipeline/recording/switch_sources.h"
#include "pipeline/views/report/time_lists.h"

namespace pipex::cli {
namespace {

using pipeline::Detail;
using pipeline::SwitchSources;
using pipeline::Weighing;

class TimeListJob {
 public:
  TimeListJob(Job& job, const TimeListOptions& options, pipeline::Output& output)
      : job_(job), options_(options), output_(output), events_(options.event) {}

  stages::Plan plan_for(const Source& source, std::size_t inputs) {
    const char* flag = options_.longest_waits ? "--longest" : "--spikes";
    const char* advice = options_.longest_waits ? "pipex record --wall" : "pipex record";
    require_times(source, inputs == 1, flag, advice);
    events_.check(*source.recording);
    const SwitchSources sources(*source.recording);
    stages::Plan plan = options_.longest_waits ? plan_for_waits(sources) : plan_for_spikes(sources);
    if (weighs_waits(plan.weighing)) plan.select_waits_by_user_code();
    if (!source.recording->samples_any(formats::field::kTime))
      plan.refusal =
          fmt::format("{} needs timestamps, and {} has none; use `{}`", flag, source.name, advice);
    return plan;
  }

 private:
  pipeline::TimeListLayout layout() const { return {options_.is_json, job_.options.quiet}; }

  stages::Plan plan_for_spikes(const SwitchSources& sources) {
    stages::Plan plan = job_.plan(stages::Plan::Tracking::for_samples);
    if (plan.weighing == Weighing::periods && options_.event.empty())
      plan.weighing = sources.usual_weighing();
    pipeline::TimeListLayout shown = layout();
    if (plan.weighing != Weighing::periods)
      shown.weighing_flag = fmt::format("--{} ", name_of(plan.weighing));
    const auto print = [this, shown](const pipeline::Profile& profile,
                                     const pipeline::Timeline& timeline, u64) {
      events_.choose(job_.messages, profile);
      job_.budget.make_room(profile.memory_use() + timeline.bins.memory_use());
      const pipeline::Spikes spikes(profile, timeline.bins, events_);
      pipeline::Pager pager = job_.pager_for(output_);
      pipeline::print_spikes(spikes, events_.event(), shown, pager.output());
      pager.output().drain();
      if (profile.shrink_step > 0)
        job_.messages.warn(
            "spikes leave out the calls that were merged into [pruned], so their times may be too "
            "low; raise --memory-limit");
    };
    plan.profiling = {.contents = {.details = pipeline::Spike::kDetails, .keeps_time_bins = true},
                      .deliver = print};
    return plan;
  }

  stages::Plan plan_for_waits(const SwitchSources& sources) {
    using Role = SwitchSources::Role;
    stages::Plan plan = job_.plan(stages::Plan::Tracking::for_samples);
    if (plan.weighing == Weighing::latency || !options_.event.empty())
      throw std::runtime_error("--longest lists waits, so it takes neither --latency nor --event");
    plan.weighing = Weighing::off_cpu;
    if (!sources.has(Role::departure) && !sources.has(Role::tracepoint))
      throw std::runtime_error(
          "--longest needs a sample at each context switch, which the recording lacks; use `sudo "
          "pipex record --wall`");
    const bool has_wakers = sources.has(Role::wake_up);
    const auto print = [this, has_wakers](const pipeline::Profile& profile,
                                          const pipeline::Timeline& timeline, u64) {
      const auto waits = longest_waits(profile, timeline, options_.longest_waits.value_or(0));
      pipeline::Pager pager = job_.pager_for(output_);
      pipeline::print_waits(profile, waits, timeline.first_sample_time, layout(), pager.output());
      pager.output().drain();
      if (!has_wakers)
        job_.messages.warn(
            "the recording does not say who ended the waits; for that, use `sudo pipex record "
            "--wall`");
    };
    pipeline::Details details = pipeline::SingleWait::kDetails;
    if (has_wakers) details |= {Detail::wakers, Detail::waker_stacks};
    plan.profiling = {.contents = {.details = details, .keeps_timeline = true}, .deliver = print};
    return plan;
  }

  Job& job_;
  const TimeListOptions& options_;
  pipeline::Output& output_;
  pipeline::EventChoice events_;
};

}  // namespace

void print_time_list(Job& job, Inputs& inputs, const TimeListOptions& options,
                     pipeline::Output& output) {
  TimeListJob list(job, options, output);
  read_merged(job, inputs,
              [&](const Source& source) { return list.plan_for(source, inputs.size()); });
}

}  // namespace pipex::cli
