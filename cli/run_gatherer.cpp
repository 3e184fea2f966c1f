#include "cli/run_gatherer.h"

#include <fmt/core.h>

namespace pipex::cli {

using pipeline::RunStacks;

RunGatherer::RunGatherer(Job& job, std::string event, const pipeline::Comparison::Rules& rules)
    : job_(job),
      rules_(rules),
      event_(std::move(event)),
      log_({.names = job.budget.quota(pipeline::quotas::kComparedFunctions),
            .stacks = job.budget.quota(pipeline::quotas::kComparedStacks),
            .calls = job.budget.quota(pipeline::quotas::kComparedCalls)}),
      charge_(job.budget, pipeline::Owner::results),
      missing_commands_(job.options.selection.comms) {}

void RunGatherer::add_part(const pipeline::Profile& part) {
  for (u32 id = 0; id < part.labels.size() && !missing_commands_.empty(); ++id)
    missing_commands_.erase(std::string(part.texts[part.labels[id].comm]));
  job_.budget.make_room(part.memory_use());
  commands_.add(part);
  log_.add(part);
  charge_.set(log_.memory_use());
}

stages::Plan RunGatherer::plan_for(const Source& source, pipeline::Side side) {
  using pipeline::Detail;
  log_.begin_run(side, source.name, source.is_folded());
  const auto end_run = [this, name = source.name](const pipeline::Profile& rest, const auto&, u64) {
    add_part(rest);
    log_.end_run(rest, event_.choose(rest, name, job_.messages));
  };
  stages::Plan plan = job_.plan(stages::Plan::Tracking::for_samples);
  plan.profiling = {
      .contents = {.details = {Detail::comm, Detail::stacks, Detail::names_only, Detail::origins},
                   .shrinking = {.hand_over =
                                     [this](const pipeline::Profile& part) { add_part(part); }}},
      .deliver = end_run};
  return plan;
}

void RunGatherer::read(Inputs& inputs, std::size_t base_count) {
  const bool gates_callers = rules_.shown_scope == pipeline::kWithCallees ||
                             (inputs.size() > 2 && !rules_.gates_only_shown_scope);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const auto side = index < base_count ? pipeline::kBase : pipeline::kNew;
    pipeline::Input input = inputs.take(index);
    const std::string name = input.name;
    if (inputs.repeats(index, index < base_count ? 0 : base_count))
      job_.messages.warn_of_many(
          "repeated input", name + " is given twice, so the noise between runs is underestimated");
    const Profiling profiling{
        .plan = [&](const Source& source) { return plan_for(source, side); },
        // Is a folded stack's first frame a command or a function? Reshaping needs the answer now;
        // without reshaping, it is decided later from the other runs.
        .is_command =
            [this](std::string_view frame) {
              return !job_.options.reshaping.any() || commands_.has(frame);
            },
        .note_unselected = std::bind_front(&RunStacks::mark_last_run_unselected, &log_),
        .splits_hosts = true};
    const std::size_t runs_before = log_.runs().size();
    const std::size_t damaged_before = job_.damaged_inputs();
    // A recorder that failed leaves an empty file, and a gate's result must say so.
    const bool is_empty = input.is_regular_file() && input.state.size == 0;
    try {
      if (!is_empty || !rules_.has_gate()) read_profile(job_, std::move(input), profiling);
    } catch (const pipeline::NoRoomOnDisk& error) {
      throw std::runtime_error(fmt::format(
          "the stacks to compare need a temporary file, {}; set TMPDIR, or raise --memory-limit",
          error.what()));
    }
    if (log_.runs().size() == runs_before) log_.begin_run(side, name, false);
    if (job_.damaged_inputs() > damaged_before) {
      log_.mark_last_run_damaged();
    } else if (log_.runs().back().quality.is_damaged && rules_.has_gate()) {
      job_.note_damage(name + " was made from a damaged recording");
    }
    check_run(gates_callers);
  }
  check_commands();
  const auto hosts = std::ranges::count_if(log_.runs(), &RunStacks::Run::span_ns);
  if (hosts > 0 && hosts < std::ssize(log_.runs()))
    job_.messages.warn(
        "not all runs are windows of a known length, so totals are compared, and not rates");
  if (const auto seconds = log_.scale_to_equal_spans(); seconds && !job_.options.quiet)
    job_.messages.say(
        fmt::format("the hosts were recorded for different times, so they are compared as rates: "
                    "each figure is for {:.4g} s of one host",
                    *seconds));
  charge_.set(log_.memory_use() + log_.bytes_with_figures());
  pipeline::MemoryBudget::return_free_memory();
}

// A wrong verdict is worse than none.
void RunGatherer::refuse_or_warn(bool is_gated, std::string_view kind,
                                 const std::string& problem) const {
  if (is_gated) throw std::runtime_error("--fail-above cannot be checked exactly: " + problem);
  job_.messages.warn_of_many(kind, problem);
}

void RunGatherer::check_run(bool gates_callers) const {
  const RunStacks::Run& run = log_.runs().back();
  const bool is_gated = rules_.most_points.has_value();
  if (const u64 needed = log_.needed_bytes(); needed > 0)
    refuse_or_warn(is_gated, "compared functions",
                   (is_gated ? "" : "some functions are left out, since ") +
                       ("the functions to compare do not fit " +
                        job_.budget.advice(pipeline::quotas::kComparedFunctions, 2 * needed)));
  if (run.pruned != RunStacks::Pruned::nothing)
    refuse_or_warn(is_gated && (gates_callers || run.pruned == RunStacks::Pruned::functions),
                   "pruned input",
                   run.name + " has [pruned] stacks; export it again with a higher --memory-limit");
}

void RunGatherer::check_commands() const {
  for (const std::string& name : missing_commands_) {
    if (name == "ratio" || name == "delta" || name == "delta-abs" || name == "cycles" ||
        name.starts_with("wdiff"))
      throw std::runtime_error(
          fmt::format("-c is --comms here, and no command is named '{}'; pipex has no --compute, "
                      "and always gives the change in points",
                      name));
  }
}

void RunGatherer::check_calls(const pipeline::Comparison& comparison) const {
  if (comparison.bytes_needed_for_calls == 0) return;
  // The missing pairs could only turn a failure into a pass, so this is an error only on a failure.
  refuse_or_warn(
      !comparison.failed_functions().empty(), "compared calls",
      "the caller-callee pairs needed to detect inlining changes do not fit " +
          job_.budget.advice(pipeline::quotas::kComparedCalls, comparison.bytes_needed_for_calls));
}

}  // namespace pipex::cli
