#include "stages/commands/run_gatherer.h"

#include <fmt/core.h>

namespace pipex::commands {

using pipeline::RunLog;

RunGatherer::RunGatherer(Job& job, std::string event, const pipeline::Comparison::Rules& rules)
    : job_(job),
      rules_(rules),
      event_(std::move(event)),
      log_({.names = job.budget.share(pipeline::shares::kComparedFunctions),
            .stacks = job.budget.share(pipeline::shares::kComparedStacks),
            .calls = job.budget.share(pipeline::shares::kComparedCalls)}),
      charge_(job.budget, pipeline::Owner::results),
      missing_commands_(job.options.selection.comms) {}

void RunGatherer::add_part(const pipeline::Profile& part) {
  for (u32 id = 0; id < part.labels.size() && !missing_commands_.empty(); ++id)
    missing_commands_.erase(std::string(part.texts[part.labels[id].comm]));
  job_.budget.make_room(part.memory_use());
  log_.add(part);
  if (part.has_callers()) has_callers_[log_.runs().back().side] = true;
  charge_.set(log_.memory_use());
}

stages::Plan RunGatherer::plan_for(const Source& source, pipeline::Side side) {
  using pipeline::Detail;
  log_.begin_run(side, source.kind == Source::Kind::folded);
  const auto end_run = [this, name = source.name](const pipeline::Profile& rest, const auto&, u64) {
    add_part(rest);
    pipeline::add_command_lines(command_lines_, rest.command_lines);
    log_.end_run(event_.choose(rest, name, job_.messages), rest.event(0).has_counts);
  };
  stages::Plan plan = job_.plan(stages::Plan::Tracking::for_samples);
  plan.profiling = {
      .histogram = {.details = {Detail::comm, Detail::stacks, Detail::names_only},
                    .pruning = {.hand_over =
                                    [this](const pipeline::Profile& part) { add_part(part); }}},
      .deliver = end_run};
  return plan;
}

bool RunGatherer::read(Inputs& inputs, std::size_t base_count) {
  const bool gates_callers =
      rules_.children || (inputs.size() > 2 && !rules_.gates_one_kind_of_share);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const auto side = index < base_count ? pipeline::CallTree::kBefore : pipeline::CallTree::kAfter;
    pipeline::Input input = inputs.take(index);
    const std::string name = input.name;
    if (inputs.repeats(index, index < base_count ? 0 : base_count))
      job_.messages.warn_of_many(
          "repeated input",
          name + " is given twice, which makes its side look steadier than it is");
    const Profiling profiling{
        .plan = [&](const Source& source) { return plan_for(source, side); },
        // Reshaping must know now what is a function; else the other runs decide.
        .is_command = [this](std::string_view) { return !job_.options.reshaping.any(); },
        .only_warns_of_unusable_flags = true};
    try {
      if (!read_profile(job_, std::move(input), profiling) || log_.runs().size() <= index)
        return false;
    } catch (const pipeline::NoRoomOnDisk& error) {
      throw std::runtime_error(fmt::format(
          "the stacks to compare need a temporary file, {}; set TMPDIR, or raise --memory-limit",
          error.what()));
    }
    check_run(name, gates_callers);
  }
  check_all_runs();
  charge_.set(log_.memory_use() + log_.bytes_with_figures());
  pipeline::MemoryBudget::return_free_memory();
  return true;
}

// A wrong verdict is worse than none.
void RunGatherer::refuse_or_warn(bool is_gated, std::string_view kind,
                                 const std::string& problem) const {
  if (is_gated) throw std::runtime_error("--fail-above cannot be checked exactly: " + problem);
  job_.messages.warn_of_many(kind, problem);
}

void RunGatherer::check_run(const std::string& name, bool gates_callers) const {
  const RunLog::Run& run = log_.runs().back();
  const bool is_gated = rules_.most_points.has_value();
  if (const u64 needed = log_.needed_bytes(); needed > 0)
    refuse_or_warn(is_gated, "compared functions",
                   (is_gated ? "" : "some are left out, since ") +
                       ("the functions to compare do not fit " +
                        job_.budget.advice(pipeline::shares::kComparedFunctions, 2 * needed)));
  if (run.loss != RunLog::Loss::none)
    refuse_or_warn(is_gated && (gates_callers || run.loss == RunLog::Loss::functions),
                   "pruned input",
                   name + " has [pruned] stacks; make it again with a higher --memory-limit");
  // An empty side would pass every gate, or make every function new.
  if ((is_gated || rules_.most_total_percent) && run.total == 0)
    job_.fail_gate(name + " has no samples to compare");
}

void RunGatherer::check_all_runs() const {
  for (const std::string& name : missing_commands_) {
    if (name == "ratio" || name == "delta" || name == "delta-abs" || name == "cycles" ||
        name.starts_with("wdiff"))
      throw std::runtime_error(
          fmt::format("-c is --comms here, and no command is named '{}'; pipex has no --compute, "
                      "and always gives the change in points",
                      name));
  }
  // The first frame of a folded stack may be a caller.
  const auto is_telling = [](const RunLog::Run& run) { return run.total > 0 && !run.is_folded; };
  if (has_callers_[0] != has_callers_[1] && std::ranges::all_of(log_.runs(), is_telling))
    job_.messages.warn("only one side has call stacks, so only each function's own share compares");
  // Counts of samples beside nanoseconds or cycles.
  constexpr long double kUnlikelyRatio = 100;
  const RunLog::Run& first = log_.runs().front();
  for (const RunLog::Run& run : log_.runs()) {
    const auto [least, most] = std::minmax(first.total, run.total);
    if (run.is_folded != first.is_folded && least > 0 && most > kUnlikelyRatio * least)
      job_.messages.warn(
          "the weights of a folded file seem to have another unit than the other inputs; shares "
          "compare, but totals do not");
  }
}

void RunGatherer::check_calls(const pipeline::Comparison& comparison) const {
  if (comparison.bytes_needed_for_calls == 0) return;
  // Knowing the calls could only have excused a rise.
  refuse_or_warn(
      comparison.fails_on_shares(), "compared calls",
      "the calls, which tell inlining from growth, do not fit " +
          job_.budget.advice(pipeline::shares::kComparedCalls, comparison.bytes_needed_for_calls));
}

}  // namespace pipex::commands
