#include "pipeline/views/report/time_lists.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/text/escape.h"
#include "formats/text/json_writer.h"
#include "formats/text/runtime_names.h"
#include "formats/text/short_name.h"
#include "pipeline/core/amount_text.h"
#include "pipeline/core/waker.h"
#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {
namespace {

double in_seconds(u64 nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

// Of the callers, it leaves out the standard library's and the locks', and the middle of many.
std::string call_path_text(std::span<const std::string> root_first) {
  constexpr std::ptrdiff_t kOuter = 3, kInner = 7;
  std::vector<std::string> names;
  for (const std::string& whole : root_first) {
    const std::string name = formats::short_name(whole);
    if (&whole == &root_first.back() ||
        !(formats::is_start_up_function(name) || formats::is_runtime_function(name) ||
          formats::is_lock_function(name) || name.starts_with('[')))
      names.push_back(formats::printable(name));
  }
  if (std::ssize(names) > kOuter + kInner + 1)
    names.insert(names.erase(names.begin() + kOuter, names.end() - kInner), "…");
  return names.empty() ? "[unknown]" : fmt::format("{}", fmt::join(names, " > "));
}

std::string waker_line(const Waker& waker) {
  if (waker.function == Waker::kNotWoken) return "    still waiting at the end\n";
  const auto own = std::find(waker.stack.rbegin(), waker.stack.rend(), waker.function);
  return fmt::format("    woken by {}\n", own == waker.stack.rend()
                                              ? formats::printable(waker.function)
                                              : call_path_text({waker.stack.begin(), own.base()}));
}

std::vector<std::string> names_in_stack(const Profile& profile, StackId stack) {
  std::vector<std::string> names;
  for (const FrameId frame : profile.frames_of(stack))
    names.push_back(frame_name(profile, profile.frames[frame]));
  std::ranges::reverse(names);
  return names;
}

void print_spikes_as_json(const Spikes& spikes, const ProfileEvent& event, Output& output) {
  formats::JsonWriter json(" ");
  json.begin_object().field("event", event.name).field("resolution_s", in_seconds(spikes.bin_ns));
  json.field("is_complete", !spikes.is_cut).key("spikes").begin_array();
  for (const Spike& spike : spikes.list) {
    json.break_line(1).begin_object().field("name", spike.name).field("dso", spike.module);
    json.field("start_s", in_seconds(spike.start_ns));
    json.field("duration_s", in_seconds(spike.duration_ns)).field("time", spike.time_range());
    json.field("period", spike.period).field("usual_period", spike.usual_period);
    spike.tid ? json.field("tid", *spike.tid) : json.field("tid", nullptr);
    json.key("stack").list(spike.path).end_object();
  }
  output.write(json.end_array().end_object().take() + '\n');
}

}  // namespace

void print_spikes(const Spikes& spikes, const ProfileEvent& event, const TimeListLayout& layout,
                  Output& output) {
  if (layout.is_json) return print_spikes_as_json(spikes, event, output);
  if (spikes.list.empty() && !layout.is_quiet)
    output.write("No spikes: no function takes far more than usual for a short span.\n");
  if (!spikes.list.empty() && !layout.is_quiet)
    output.write(fmt::format(
        "{}{} in {}. \"Usual\" is what the function takes in as long a span elsewhere.\n\n"
        "     Start   Length      Took     Usual  Function, with its callees\n",
        spikes.is_cut ? "The largest " : "", counted(spikes.list.size(), "spike"),
        formats::printable(event.name)));
  const auto amount = [&event](u64 period) {
    constexpr u64 kStep = 100'000;
    return event.counts_nanoseconds ? duration_text((period + kStep / 2) / kStep * kStep)
                                    : event.period_text(period);
  };
  for (const Spike& spike : spikes.list) {
    const std::string thread =
        fmt::format(", on thread {} ({})", spike.tid.value_or(0), formats::printable(spike.comm));
    output.write(fmt::format("{:+8.2f} s {:>8} {:>9} {:>9}  {}{}\n    {}\n    {}--time {}{}\n",
                             in_seconds(spike.start_ns), duration_text(spike.duration_ns),
                             amount(spike.period), amount(spike.usual_period),
                             formats::printable(spike.name), spike.tid ? thread : "",
                             call_path_text(spike.path), layout.weighing_flag, spike.time_range(),
                             spike.tid ? fmt::format(" --tid {}", *spike.tid) : ""));
  }
}

void print_waits(const Profile& profile, std::span<const SingleWait> waits, u64 first_sample_time,
                 const TimeListLayout& layout, Output& output) {
  formats::JsonWriter json(" ");
  json.begin_object().key("waits").begin_array();
  if (!layout.is_json && !layout.is_quiet)
    output.write(waits.empty() ? "There are no waits to list.\n"
                               : "     Start   Length  State      Thread\n");
  for (const SingleWait& wait : waits) {
    const ProfileEntry& entry = profile.entries[wait.entry];
    const Label& label = profile.labels[entry.label];
    const Waker waker = Waker::decode(profile.texts[label.waker]);
    const double start =
        static_cast<double>(static_cast<i64>(wait.start - first_sample_time)) / 1e9;
    if (layout.is_json) {
      json.break_line(1).begin_object().field("start_s", start);
      json.field("duration_s", in_seconds(wait.duration_ns)).field("state", name_of(label.state));
      json.field("comm", profile.texts[label.comm]).field("pid", label.pid).field("tid", label.tid);
      json.key("stack").list(names_in_stack(profile, entry.stack));
      label.waker != 0 ? json.field("waker", waker.function) : json.field("waker", nullptr);
      output.write(json.key("waker_stack").list(waker.stack).end_object().take());
      continue;
    }
    const StackId shown = without_kernel_frames_of_wait(profile, entry).stack;
    output.write(fmt::format("{:+8.3f} s {:>8}  {:10} {} ({})\n    in {}\n", start,
                             duration_text(wait.duration_ns), name_of(label.state), label.tid,
                             formats::printable(profile.texts[label.comm]),
                             call_path_text(names_in_stack(profile, shown))));
    if (label.waker != 0 && label.state != ThreadState::preempted) output.write(waker_line(waker));
  }
  if (layout.is_json) output.write(json.end_array().end_object().take() + '\n');
}

}  // namespace pipex::pipeline
