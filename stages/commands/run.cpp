#include "stages/commands/run.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include "stages/deferred_callchains.h"
#include "stages/file_opener.h"
#include "stages/link_register_repair.h"
#include "stages/ordered_events.h"
#include "stages/process_tracker.h"
#include "stages/selector.h"
#include "stages/unwinder.h"

namespace pipex::commands {
using formats::RecordType;
using pipeline::counted;

namespace {
double percent_of(u64 part, u64 whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}
double in_mib(u64 bytes) { return static_cast<double>(bytes) / kMiB; }
}  // namespace

Job::Job(const CommonOptions& common, bool owns_process)
    : options(common),
      budget(common.memory_limit != 0 ? common.memory_limit
                                      : pipeline::MemoryBudget::default_limit()) {
  if (owns_process) budget.watch_resident_size();
  if (common.quiet) messages.silence_warnings();
}

int Job::finish() {
  for (const auto& reason : failed_gates_) messages.say("gate failed: " + reason);
  for (const auto& problem : damage_) messages.say("damaged input: " + problem);
  if (const int signal = interrupts.stopping_signal(); signal != 0) {
    messages.say("stopped by a signal before the input ended");
    return exit_code::kSignalBase + signal;
  }
  return !damage_.empty()         ? exit_code::kDamaged
         : !failed_gates_.empty() ? exit_code::kGateFailed
                                  : exit_code::kDone;
}

void Run::track_processes(bool joins_deferred_callchains) {
  chain.add<stages::FileOpener>(session);
  chain.add<stages::OrderedEvents>(session);
  if (joins_deferred_callchains) chain.add<stages::DeferredCallchains>(session);
  chain.add<stages::ProcessTracker>(session);
}

void Run::resolve_samples(stages::Symbolizer::Needs needs) {
  const CommonOptions& options = job_.options;
  resolves_samples_ = true;
  needs.leaf = needs.leaf || selection.needs_locations() || options.gates.most_unknown_percent;
  if (needs.stack) {
    chain.add<stages::Unwinder>(session);
    chain.add<stages::LinkRegisterRepair>(session);
  } else if (!session.symbol_options.lines) {
    session.symbol_options.inlines = false;  // Only stacks show them, and they cost reading DWARF.
  }
  chain.add<stages::Symbolizer>(session, needs);
  if (!selection.is_everything()) chain.add<stages::Selector>(session, selection);
  if (options.gates.counts_samples() || !selection.is_everything())
    chain.add<stages::SampleCounter>(session, counts_);
}

void Run::add_histogram(const stages::Histogram::Options& histogram,
                        stages::Histogram::Deliver deliver, std::size_t most_frames) {
  namespace detail = pipeline::detail;
  const auto wants = [&histogram](u32 bits) { return (histogram.details & bits) != 0; };
  session.symbol_options.lines = wants(detail::kLines);
  resolve_samples({true, wants(detail::kStacks), wants(detail::kBranches),
                   wants(detail::kDataAddress), most_frames});
  chain.add<stages::Histogram>(session, histogram, std::move(deliver));
}

bool Run::read(pipeline::ReadOptions options) {
  options.interrupts = &job_.interrupts;
  options.shows_progress = options.shows_progress && !job_.options.quiet &&
                           ::isatty(STDERR_FILENO) != 0 &&
                           pipeline::environment_value("TERM") != "dumb";
  try {
    pipeline::read_recording(input_, session, chain.head(), options);
  } catch (const formats::DecodeError& error) {
    job_.note_damage(error);
    if (session.recording.events().empty()) return false;
  }
  if (options.header_only) return true;
  warn_of_recording();
  session.dso_reader.warn_of_problems();
  check_gates();
  if (job_.options.verbose) print_summary();
  return true;
}

void Run::read_into(pipeline::Target& target, const std::string& path) {
  if (!read({.shows_progress = !target.output().is_terminal()})) return;
  if (session.recording.origin.is_damaged && target.is_regular_file() && input_.is_at(path)) {
    return job_.messages.say(path + " is left as it was; name another file with -o to salvage it");
  }
  target.commit();
}

void Run::warn_of_recording() {
  const pipeline::Tally& tally = session.recording.tally;
  pipeline::Messages& messages = job_.messages;
  const u64 samples = tally.of(RecordType::sample);
  if (const u64 lost = tally.lost_samples(); lost > 0) {
    // Not a warning, since --quiet must not hide it.
    messages.say(
        fmt::format("{} lost while recording ({:.2f}%); record with a larger -m or a lower -F",
                    counted(lost, "sample"), percent_of(lost, lost + samples)));
  }
  if (samples == 0) messages.warn(input_.name + " has no samples");
  if (samples > 0 && resolves_samples_ && !selection.is_everything() && counts_.selected == 0)
    messages.warn("the selection matches no samples");
  if (const u64 count = tally.of(RecordType::throttle); count > 0)
    messages.warn(fmt::format("the kernel throttled sampling {}; record with a lower -F",
                              counted(count, "time")));
  if (const u64 count = tally.of(RecordType::unknown); count > 0)
    messages.warn(fmt::format("{} of unknown type, not interpreted", counted(count, "record")));
  if (const auto count =
          std::distance(session.recording.features().lower_bound(formats::feature::kEndMarker),
                        session.recording.features().end());
      count > 0) {
    messages.warn(fmt::format("{} of unknown kind, not interpreted",
                              counted(static_cast<std::size_t>(count), "header feature")));
  }
  if (tally.of(RecordType::auxtrace) > 0)
    messages.warn(
        "pipex does not decode AUX trace data (such as Intel PT); inject and filter pass it on "
        "whole");
  if (tally.of(RecordType::stat) > 0)
    messages.warn("the counts of `perf stat record` are not reported; inject passes them on");
  for (const auto& event : session.recording.events()) {
    if ((event.attr.get(formats::Attr::kSampleType) & ~formats::field::kAllKnown) != 0)
      messages.warn("samples have fields from a newer kernel, which are not interpreted");
  }
  if (tally.early_flushes > 0) {
    messages.warn(fmt::format(
        "the stream has too few rounds to be ordered within the --memory-limit; {} came late",
        counted(tally.late_events, "event")));
  }
}

void Run::check_gates() {
  const Gates& gates = job_.options.gates;
  const pipeline::Tally& tally = session.recording.tally;
  const u64 samples = resolves_samples_ ? counts_.selected : tally.of(RecordType::sample);
  const double lost =
      percent_of(tally.lost_samples(), tally.lost_samples() + tally.of(RecordType::sample));
  const double unknown = percent_of(counts_.unnamed, samples);
  const std::string& name = input_.name;
  if (gates.most_lost_percent && lost > *gates.most_lost_percent)
    job_.fail_gate(fmt::format("{}: {:.2f}% of samples were lost (--max-lost {})", name, lost,
                               *gates.most_lost_percent));
  if (gates.most_unknown_percent && unknown > *gates.most_unknown_percent)
    job_.fail_gate(fmt::format("{}: {:.2f}% of samples have no name (--max-unknown {})", name,
                               unknown, *gates.most_unknown_percent));
  if (gates.least_samples && samples < *gates.least_samples)
    job_.fail_gate(fmt::format("{}: only {} (--min-samples {})", name, counted(samples, "sample"),
                               *gates.least_samples));
}

void Run::print_summary() const {
  const pipeline::Tally& tally = session.recording.tally;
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
  const auto& dsos = session.dsos.counts();
  job_.messages.say(fmt::format("DSOs: {} loaded, {} evicted, {} reloaded", dsos.loaded,
                                dsos.evicted, dsos.reloaded));
}
}  // namespace pipex::commands
