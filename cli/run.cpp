#include "cli/run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include "cli/time_shares.h"
#include "pipeline/core/percent.h"
#include "pipeline/io/this_machine.h"

namespace pipex::cli {
using formats::RecordType;
using pipeline::counted;

namespace {
double in_mib(u64 bytes) { return static_cast<double>(bytes) / kMiB; }

void expect_names(const CommonOptions& options, pipeline::NameHints& hints) {
  using Flag = pipeline::NameHints::Flag;
  const pipeline::Selection& selection = options.selection;
  hints.expect(Flag::comms, {selection.comms.begin(), selection.comms.end()});
  hints.expect(Flag::dsos, {selection.dsos.begin(), selection.dsos.end()});
  hints.expect(Flag::symbols, {selection.symbols.begin(), selection.symbols.end()});
  if (!selection.symbol_part.empty()) hints.expect(Flag::symbol_filter, {selection.symbol_part});
  hints.expect(Flag::focus, options.reshaping.focus.texts());
  hints.expect(Flag::root, options.reshaping.root.texts());
  hints.expect(Flag::show, options.reshaping.show.texts());
}
}  // namespace

Job::Job(const CommonOptions& common)
    : options(common),
      budget(common.memory_limit != 0 ? common.memory_limit
                                      : pipeline::MemoryBudget::default_limit()),
      workers(common.jobs != 0 ? common.jobs : pipeline::WorkerPool::default_jobs(),
              budget.limit()) {
  budget.watch_resident_size();
  if (common.quiet) messages.silence_warnings();
  for (const std::string& replaced : common.replaced_inputs)
    messages.warn(
        fmt::format("only the last -i counts, so {} is not read; report and export merge files "
                    "that are named without -i",
                    replaced));
  // The stages keep a few copies of the lists.
  u64 list_bytes = 48 * (common.selection.pids.size() + common.selection.tids.size());
  for (const auto* names :
       {&common.selection.comms, &common.selection.dsos, &common.selection.symbols}) {
    for (const std::string& name : *names) list_bytes += 96 + name.size();
  }
  if (list_bytes > budget.quota(pipeline::quotas::kSelection))
    throw std::runtime_error("the lists given to the selection flags do not fit " +
                             budget.advice(pipeline::quotas::kSelection, list_bytes));
  expect_names(common, *hints_);
}

void Job::say_damage() {
  for (const auto& problem : damage_) messages.say("damaged input: " + problem);
}

int Job::finish() {
  for (const std::string& warning : hints_->warnings()) messages.warn(warning);
  messages.say_gathered();
  for (const auto& reason : failed_gates_) messages.say("gate failed: " + reason);
  for (const auto& reason : undecided_) messages.say("cannot judge: " + reason);
  say_damage();
  if (const int signal = interrupts.stopping_signal(); signal != 0) {
    messages.say("stopped by a signal before the input ended");
    return exit_code::kSignalBase + signal;
  }
  return !damage_.empty()         ? exit_code::kDamaged
         : !undecided_.empty()    ? exit_code::kError
         : command_status_ != 0   ? command_status_
         : !failed_gates_.empty() ? exit_code::kGateFailed
                                  : exit_code::kDone;
}

bool Job::may_show_progress() const {
  return !options.quiet && ::isatty(STDERR_FILENO) != 0 &&
         pipeline::environment_value("TERM") != "dumb";
}

stages::Plan Job::plan(stages::Plan::Tracking tracking) const {
  pipeline::SymbolOptions symbols = options.symbols;
  symbols.shows_downloads = may_show_progress();
  pipeline::Selection selection = options.selection;
  selection.hints = hints_;
  return {.symbols = symbols,
          .selection = std::move(selection),
          .reshaping = options.reshaping,
          .weighing = options.weighing,
          .tracking = tracking,
          .marks_cut_stacks = options.is_recording,
          .counts_selected = options.gates.counts_samples(),
          .counts_unnamed = options.gates.most_unknown_percent.has_value()};
}

Run::Run(Job& job, pipeline::Input input)
    : job_(job), input_(std::move(input)), pass_(job.services()) {}

pipeline::Target Run::target(const std::string& path, mode_t mode) {
  if (pipeline::Target::descriptor_named(path) && input_.is_at(path))
    throw std::runtime_error("the output file is also the input, " + input_.name);
  return {path, job_.budget, &job_.interrupts, mode};
}

bool Run::read_up_to_damage(const AnyPlan& plan, pipeline::ReadOptions options) {
  options.interrupts = &job_.interrupts;
  const pipeline::Selection& selection = job_.options.selection;
  using TimeBase = pipeline::Selection::TimeBase;
  const auto times = selection.time_base == TimeBase::shares
                         ? times_of_shares(selection, input_, job_.services())
                         : selection.times;
  const auto with_times = [&times](stages::Plan own) {
    if (own.selection.time_base != TimeBase::shares) return own;
    own.selection.times = times;
    own.selection.time_base = TimeBase::clock;
    return own;
  };
  try {
    if (const auto* planner = std::get_if<stages::Planner>(&plan)) {
      pass_.read(input_, stages::Planner([&](const pipeline::Recording& recording) {
                   return with_times((*planner)(recording));
                 }),
                 options);
    } else {
      pass_.read(input_, with_times(std::get<stages::Plan>(plan)), options);
    }
  } catch (const formats::DecodeError& error) {
    job_.note_damage(error.what());
    return !recording().events().empty();
  } catch (const std::runtime_error&) {
    if (const auto& damage = recording().origin.header_damage)
      job_.note_damage(formats::DecodeError(input_.name, *damage).what());
    throw;
  }
  return true;
}

bool Run::read_header() { return read_up_to_damage(stages::Plan(), {.header_only = true}); }

bool Run::read(const AnyPlan& plan, Progress progress) {
  const bool shows_progress = progress == Progress::shown && job_.may_show_progress();
  if (!read_up_to_damage(plan, {.shows_progress = shows_progress})) return false;
  pass_.warn();
  job_.check_gates(input_.name, pass_.sample_counts(), recording().tally.lost_percent());
  if (job_.options.verbose) print_summary();
  return true;
}

bool Run::read_into(const AnyPlan& plan, pipeline::Target& target, const std::string& path) {
  const bool replaces_input = target.is_regular_file() && input_.is_at(path);
  const auto refuse_if_part = [&] {
    if (replaces_input && (!input_.directory.empty() ||
                           recording().features().contains(formats::feature::kDirectory)))
      throw std::runtime_error(path +
                               " is part of the input recording, so it cannot also be the output");
  };
  refuse_if_part();
  if (!read(plan, target.output().is_terminal() ? Progress::hidden : Progress::shown)) return false;
  refuse_if_part();  // Only the header shows that a file is part of a directory recording.
  if (recording().origin.is_damaged && replaces_input) {
    job_.messages.say(path +
                      " was not overwritten; name another file with -o to save its readable part");
    return false;
  }
  target.commit();
  return replaces_input;
}

void Job::check_gates(const std::string& name, const pipeline::SampleCounts& counts, double lost) {
  const Gates& gates = options.gates;
  const u64 samples = counts.selected;
  const double unknown = pipeline::percent_of(counts.unnamed, samples);
  if (gates.most_lost_percent && lost > *gates.most_lost_percent)
    fail_gate(fmt::format("{}: {:.2f}% of samples were lost (--max-lost {})", name, lost,
                          *gates.most_lost_percent));
  if (gates.most_unknown_percent && unknown > *gates.most_unknown_percent)
    fail_gate(fmt::format("{}: {:.2f}% of samples have no name (--max-unknown {})", name, unknown,
                          *gates.most_unknown_percent));
  if (gates.least_samples && samples < *gates.least_samples)
    fail_gate(fmt::format("{}: only {} (--min-samples {})", name, counted(samples, "sample"),
                          *gates.least_samples));
}

void Run::print_summary() const {
  const pipeline::Tally& tally = recording().tally;
  job_.messages.say(fmt::format("{} ({}, {} late) in {}", counted(tally.total_records(), "event"),
                                counted(tally.of(RecordType::sample), "sample"), tally.late_events,
                                counted(tally.of(RecordType::finished_round), "round")));
  std::string owners;
  for (std::size_t index = 0; index < pipeline::kOwnerCount; ++index) {
    const auto owner = static_cast<pipeline::Owner>(index);
    owners += fmt::format("{} {} {:.1f}", index == 0 ? ":" : ",", pipeline::owner_name(owner),
                          in_mib(job_.budget.peak(owner)));
  }
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  job_.messages.say(fmt::format("peak memory {:.1f} of {:.0f} MiB{}",
                                in_mib(static_cast<u64>(usage.ru_maxrss) * kKiB),
                                in_mib(job_.budget.limit()), owners));
  const auto dsos = pass_.dso_counts();
  job_.messages.say(fmt::format("DSOs: {} loaded, {} evicted, {} reloaded", dsos.loaded,
                                dsos.evicted, dsos.reloaded));
  const auto [stage, stage_seconds] = pass_.busiest_stage_in_order();
  job_.messages.say(fmt::format(
      "CPU time {:.3f} s: main thread {:.3f} s{}", pipeline::cpu_seconds(CLOCK_PROCESS_CPUTIME_ID),
      pipeline::cpu_seconds(),
      stage.empty() ? ""
                    : fmt::format(", {} {:.3f} s (one batch at a time)", stage, stage_seconds)));
  job_.messages.say(fmt::format("stages: {}", fmt::join(pass_.stage_names(), ", ")));
}
}  // namespace pipex::cli
