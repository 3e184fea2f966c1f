#include "pipeline/recording/switch_sources.h"

#include <algorithm>

namespace pipex::pipeline {

SwitchSources::SwitchSources(const Recording& recording) : recording_(recording) {
  using formats::Attr;
  for (const EventType& event : recording.events()) {
    roles_.push_back(role_of(roles_.size()));
    has_switch_records_ = has_switch_records_ || event.attr.has(Attr::Flag::context_switch);
  }
  // A clock or cycles, which follow time, and not faults or misses.
  const auto is_clock = [](const EventType& event) { return event.attr.is_clock(); };
  const auto clock = std::ranges::find_if(recording.events(), is_clock);
  for (std::size_t index = 0; index < roles_.size(); ++index) {
    const EventType& event = recording.events()[index];
    const bool follows_time = clock != recording.events().end()
                                  ? &event == &*clock
                                  : formats::names_cycles(recording.event_name(index));
    if (follows_time && roles_[index] == Role::none) roles_[index] = Role::on_cpu;
  }
}

SwitchSources::Role SwitchSources::role_of(std::size_t index) {
  using formats::Attr;
  const EventType& event = recording_.events()[index];
  if (event.is_off_cpu) return Role::off_cpu;
  if (!event.attr.samples_each_event()) return Role::none;
  if (event.attr.counts_switches()) return Role::departure;
  const formats::Tracepoints* formats = recording_.tracepoints();
  const u64 id = event.attr.get(Attr::kConfig);
  if (event.attr.get(Attr::kType) != Attr::kTracepoint || formats == nullptr) return Role::none;
  if (formats->name(id) == "sched:sched_waking") return role_of_waking(event.attr);
  if (formats->name(id) != "sched:sched_switch") return Role::none;
  const auto leaving = formats::TraceField::number_named(*formats, id, "prev_pid");
  const auto arriving = formats::TraceField::number_named(*formats, id, "next_pid");
  const auto state = formats::TraceField::number_named(*formats, id, "prev_state");
  if (!leaving || !arriving || !state || !event.attr.samples(formats::field::kRaw))
    return Role::departure;
  std::tie(leaving_, arriving_, state_) = std::tuple(*leaving, *arriving, *state);
  return Role::tracepoint;
}

SwitchSources::Role SwitchSources::role_of_waking(const formats::Attr& attr) {
  const auto field = [&](std::string_view name) {
    return formats::TraceField::number_named(*recording_.tracepoints(),
                                             attr.get(formats::Attr::kConfig), name);
  };
  const auto waker = field("common_pid");
  const auto woken = field("pid");
  if (!waker || !woken || !attr.samples(formats::field::kRaw) ||
      !attr.samples(formats::field::kCallchain))
    return Role::none;
  waker_ = *waker;
  woken_ = *woken;
  flags_ = field("common_flags");
  return Role::wake_up;
}

bool SwitchSources::has(Role role) const { return contains(roles_, role); }

const EventType* SwitchSources::on_cpu_event() const {
  const auto found = std::ranges::find(roles_, Role::on_cpu);
  return found == roles_.end() ? nullptr : &recording_.events()[found - roles_.begin()];
}

Weighing SwitchSources::usual_weighing() const {
  if (!has_switch_records_ || !recording_.samples_any(formats::field::kTime) ||
      !(has(Role::departure) || has(Role::tracepoint)) || misses_cpus())
    return Weighing::periods;
  return has(Role::on_cpu) ? Weighing::wall : Weighing::off_cpu;
}

bool SwitchSources::misses_cpus() const {
  u32 most = 0;
  for (std::size_t index = 0; index < roles_.size(); ++index) {
    if (roles_[index] == Role::departure || roles_[index] == Role::tracepoint)
      most = std::max(most, recording_.events()[index].cpu_count);
  }
  return most > 0 && most < recording_.online_cpus();
}

bool SwitchSources::excludes_kernel() const {
  return std::ranges::all_of(recording_.events(), [](const EventType& event) {
    return event.attr.has(formats::Attr::Flag::exclude_kernel);
  });
}

SwitchSources::Switch SwitchSources::switch_of(const Event& tracepoint_sample) const {
  // Which higher bit marks a preempted task depends on the kernel. Before 4.14, an idle kernel
  // thread is uninterruptible, with a bit that says that it is no load.
  constexpr u64 kReported = 0xff, kUninterruptible = 2, kDeadOrZombie = 0x30, kNoLoad = 0x400;
  const Bytes raw = recording_.layout(tracepoint_sample).tail(tracepoint_sample.bytes()).raw;
  const u64 state = state_.number_in(raw);
  return {static_cast<i32>(leaving_.number_in(raw)), static_cast<i32>(arriving_.number_in(raw)),
          (state & kReported) == 0                              ? ThreadState::preempted
          : (state & (kReported | kNoLoad)) == kUninterruptible ? ThreadState::io
                                                                : ThreadState::sleeping,
          (state & kDeadOrZombie) != 0};
}

SwitchSources::Waking SwitchSources::waking_of(const Event& wake_up_sample) const {
  constexpr u64 kHardInterrupt = 0x08, kSoftInterrupt = 0x10;
  const Bytes raw = recording_.layout(wake_up_sample).tail(wake_up_sample.bytes()).raw;
  const u64 flags = flags_ ? flags_->number_in(raw) : 0;
  return {static_cast<i32>(waker_.number_in(raw)), static_cast<i32>(woken_.number_in(raw)),
          (flags & kHardInterrupt) != 0   ? WakeUp::in_interrupt
          : (flags & kSoftInterrupt) != 0 ? WakeUp::in_soft_interrupt
                                          : WakeUp::in_task};
}

}  // namespace pipex::pipeline
