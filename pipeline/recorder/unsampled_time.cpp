#include "pipeline/recorder/unsampled_time.h"

#include <fmt/core.h>

#include <thread>

namespace pipex::pipeline {
namespace {

bool is_notable_part(u64 part, u64 whole) {
  constexpr u64 kLeastTime = 100 * kMillisecond;
  return part >= kLeastTime && 4 * part >= whole;
}

std::string part_of_cpu_time(u64 part, u64 whole) {
  return fmt::format("{}% of the {:.2f} s of CPU time", 100 * part / whole,
                     static_cast<double>(whole) / kSecond);
}

std::optional<u16> clock_of(const EventPlan& plan) {
  const auto clock = std::ranges::find_if(
      plan.events, [](const formats::EventDescription& event) { return event.attr.is_clock(); });
  return clock != plan.events.end() ? std::optional(static_cast<u16>(clock - plan.events.begin()))
                                    : std::nullopt;
}

// The kernel starts each new thread's timer afresh, so each loses up to one interval at its end.
// Threads that do the same work all lose the same part of it, so even a tenth skews the shares.
void warn_of_short_threads(const EndedRecording& recording, u16 clock, Messages& messages) {
  constexpr u64 kLeastMissingSamples = 100;
  const formats::Attr& attr = recording.plan.events[clock].attr;
  const u64 interval = attr.sampling_interval();
  const u64 expected = recording.events.count_of(clock) / interval;
  const u64 missing = expected - std::min(expected, recording.pump.samples_of(clock));
  // The count also has the time that a hypervisor took, so the exits alone must explain the loss.
  // If it has the time of a kernel that is not sampled too, it takes a quarter to be sure.
  const u64 exits = recording.pump.exits();
  const u64 least = expected / (attr.has(formats::Attr::Flag::exclude_kernel) ? 4 : 10);
  if (recording.events.lost_records() > 0 || missing < kLeastMissingSamples ||
      std::min(missing, exits) < least || 2 * exits < missing)
    return;
  messages.warn(fmt::format(
      "{} has no samples, so shares are wrong: {} threads ended, each after few samples or none; "
      "record with -a, or with a higher -F",
      part_of_cpu_time(missing * interval, expected * interval), exits));
}

// Those that were killed with the command take a moment.
bool do_tasks_exit_soon(const OpenEvents& events) {
  constexpr int kMostMilliseconds = 100;
  for (int waited = 0; waited < kMostMilliseconds && !events.have_tasks_exited(); ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return events.have_tasks_exited();
}

void warn_of_ended_command(const EndedRecording& recording, const ChildExit& command,
                           Messages& messages) {
  const u64 whole = command.cpu_ns, in_kernel = command.kernel_ns;
  const formats::Attr& first = recording.plan.events[0].attr;
  const bool follows_time =
      first.is_clock() || first.get(formats::Attr::kType) == PERF_TYPE_HARDWARE;
  if (follows_time && !recording.request.weighs_waits &&
      first.has(formats::Attr::Flag::exclude_kernel) &&
      !recording.request.events[0].excludes_kernel && is_notable_part(in_kernel, whole))
    messages.warn(part_of_cpu_time(in_kernel, whole) +
                  " was in the kernel and has no samples, so shares are of the rest; record as "
                  "root or after `sudo sysctl kernel.perf_event_paranoid=1`");

  const auto clock = clock_of(recording.plan);
  const u64 unseen = clock ? whole - std::min(whole, recording.events.count_of(*clock)) : 0;
  if (recording.request.cpus.empty() && is_notable_part(unseen, whole))
    messages.warn(part_of_cpu_time(unseen, whole) +
                  " has no samples: the kernel stops recording a process that execs with other "
                  "privileges, as a setuid program has; record with -a");

  if (!do_tasks_exit_soon(recording.events))
    messages.warn(
        "the recording ended with the command, but processes that it started are still running; "
        "record those with -p");
}

}  // namespace

void warn_of_unsampled_time(const EndedRecording& recording, Messages& messages) {
  if (recording.request.is_system_wide) return;
  if (recording.pump.has_missed_threads() && recording.events.lost_records() == 0)
    messages.warn(
        "some threads have no samples, since those that started them ended faster than they could "
        "be attached to; record the program from its start, or with -a");
  if (const auto clock = clock_of(recording.plan))
    warn_of_short_threads(recording, *clock, messages);
  if (recording.command && !recording.request.attaches())
    warn_of_ended_command(recording, *recording.command, messages);
}

}  // namespace pipex::pipeline
