#include "stages/wait_weigher.h"

#include <fmt/core.h>
#include <algorithm>

namespace pipex::stages {

using formats::CpuMode;
using formats::RecordType;
using pipeline::ThreadClocks;
using pipeline::ThreadState;
using pipeline::Weighing;

namespace {
std::vector<ThreadClocks::Span> spans_of(std::vector<pipeline::Selection::Range> times) {
  if (times.empty()) return {{}};
  std::ranges::sort(times, {}, &pipeline::Selection::Range::first);
  std::vector<ThreadClocks::Span> spans;
  for (const auto [first, last] : times) {
    if (spans.empty() || first > spans.back().end) spans.push_back({first, last});
    spans.back().end = std::max(spans.back().end, last);
  }
  return spans;
}

ThreadClocks::Options clock_options(const pipeline::SwitchSources& sources, Weighing weighing) {
  ThreadClocks::Options options{.counts_running = weighing == Weighing::wall};
  const pipeline::EventType* event = sources.on_cpu_event();
  const u64 interval = event != nullptr ? event->attr.sampling_interval() : 0;
  if (interval == 0) return options;
  if (event->attr.has(formats::Attr::Flag::exclude_kernel)) {
    // Cycles that are sampled at a frequency do not show how long the kernel ran.
    if (!event->attr.is_clock()) return options;
    options.most_for_a_sample = interval;
  }
  // By chance, a thread hardly ever runs for ten intervals without a sample.
  options.most_unsampled = 10 * std::max(interval, kMillisecond);
  return options;
}
}  // namespace

WaitWeigher::WaitWeigher(const Parts& parts, const Options& options)
    : parts_(parts),
      options_(options),
      sources_(parts.recording),
      has_switch_records_(sources_.has_switch_records()),
      takes_timed_waits_(sources_.has(Role::off_cpu) &&
                         !(has_switch_records_ &&
                           (sources_.has(Role::departure) || sources_.has(Role::tracepoint)))),
      clocks_(clock_options(sources_, options.weighing), parts.budget,
              std::bind_front(&WaitWeigher::give, this)),
      threads_(parts) {
  if (!parts.recording.events().empty()) check_sources(false);
  if (options.weighing == Weighing::wall && !sources_.has(Role::on_cpu))
    parts.messages.warn(
        "the recording has no clock event, so on-CPU time has no stacks; record with -e cpu-clock "
        "too");
}

void WaitWeigher::check_sources(bool has_ended) const {
  constexpr u64 kEnoughToTell = 1000;
  if (takes_timed_waits_) return;
  const bool has_tracepoint = sources_.has(Role::tracepoint);
  const bool can_tell = departures_ >= (has_ended ? 1 : kEnoughToTell);
  const char* lack = nullptr;
  if (!has_tracepoint && !sources_.has(Role::departure)) {
    lack = "no sample at each context switch";
  } else if (sources_.misses_cpus()) {
    lack = "those of only some CPUs, so a thread on another would seem to sleep";
  } else if (!parts_.recording.samples_any(formats::field::kTime)) {
    lack = "no timestamps";
  } else if (!has_switch_records_ && !has_tracepoint && (can_tell || has_ended)) {
    lack = "no switch records";
  } else if (!has_switch_records_ && can_tell && parts_.recording.tally.lost_in_buffers == 0 &&
             clocks_.broken_waits() > clocks_.whole_waits()) {
    lack = "sched:sched_switch events for only some tasks, which do not show when they run again";
  }
  if (lack == nullptr) return;
  throw std::runtime_error(fmt::format(
      "--{0} needs each context switch, and {1} has {2}; use `pipex record --{0}`, or `perf record "
      "-e cpu-clock -e context-switches/period=1/ --switch-events --call-graph dwarf`",
      name_of(options_.weighing), parts_.recording.origin.name, lack));
}

void WaitWeigher::process(pipeline::SampleBatch& batch) {
  if (std::exchange(awaits_spans_, options_.selection.awaits_origin()))
    clocks_.count_only(spans_of(options_.selection.times_on_clock()));
  batch_ = &batch;
  threads_.start_batch();
  weighed_.clear();
  batch.for_each_event(
      [this](const pipeline::Event& event, std::span<const pipeline::Sample> samples) {
        latest_ = std::max(latest_, event.time);
        if (event.is_sample()) {
          take_sample(event, samples[0]);
        } else if (!takes_timed_waits_) {
          take_record(event);
        }
      });
  if (batch.ending.window_end) clocks_.report_up_to(*batch.ending.window_end);
  if (batch.ending.ends_input) {
    check_sources(true);
    clocks_.report_up_to(latest_);
  }
  batch.samples.swap(weighed_);
  batch.events.clear();
}

// False for the idle task, and for an exited thread, which only has its last switch-out left.
bool WaitWeigher::is_counted(i32 pid, i32 tid) const {
  return tid > 0 && pid > 0 && !parts_.tasks.host().thread(pid, tid).has_exited;
}

bool WaitWeigher::waits_for_a_device(const pipeline::Sample& sample) {
  SchedulerFrames frames{};
  const Bytes start =
      sample.chain().bytes().first(std::min(sample.chain().bytes().size(), sizeof(frames)));
  if (start.empty()) return false;
  std::memcpy(frames.data(), start.data(), start.size());
  if (const bool* known = device_waits_.find(frames)) return *known;
  const formats::Words chain{start.data(), start.size() / 8};
  bool does = false;
  formats::for_each_frame(chain, CpuMode::user, [&](u64 address, CpuMode mode, bool is_return) {
    if (mode != CpuMode::kernel || does) return;
    does =
        parts_.locations.function_at(batch_->thread_of(sample), address - (is_return ? 1 : 0), mode)
            .name.starts_with("io_schedule");
  });
  return device_waits_.put(frames, does);
}

void WaitWeigher::take_sample(const pipeline::Event& event, const pipeline::Sample& sample) {
  const Role role = sources_.role_of_event(sample.event);
  if (role == Role::none || (role == Role::wake_up && !options_.lists_wakers)) return;
  const pipeline::SampledThread& thread = batch_->thread_of(sample);
  const Place place{thread.pid,
                    thread.tid,
                    sample.cpu,
                    sample.time,
                    sample.address,
                    sample.mode(),
                    sample.chain().bytes()};
  if (takes_timed_waits_) return take_timed_sample(event, place);
  if (role == Role::wake_up) return take_wake_up(event, place);
  if (role == Role::tracepoint) {
    take_tracepoint(event, place);
  } else if (!is_counted(place.pid, place.tid)) {
    return;
  } else if (role == Role::on_cpu) {
    clocks_.run_at(place);
  } else if (role == Role::departure && (has_switch_records_ || !sources_.has(Role::tracepoint))) {
    clocks_.prepare_to_leave(place,
                             waits_for_a_device(sample) ? ThreadState::io : ThreadState::unknown);
  }
  if (role != Role::on_cpu && ++departures_ % 1024 == 0) check_sources(false);
}

void WaitWeigher::take_timed_sample(const pipeline::Event& event, const Place& place) {
  const Role role = sources_.role_of_event(event.attr);
  if (place.tid <= 0 ||
      (role != Role::off_cpu && (role != Role::on_cpu || options_.weighing != Weighing::wall)))
    return;
  const formats::Attr& attr = parts_.recording.events()[event.attr].attr;
  u64 length = parts_.recording.layout(event).period(event.data);
  if (role == Role::on_cpu && !attr.is_clock()) {
    if (!attr.has(formats::Attr::Flag::frequency))
      throw std::runtime_error(
          "--wall cannot turn a fixed number of cycles into time; record with -F, or with -e "
          "cpu-clock");
    length = attr.sampling_interval();
  }
  const ThreadState state = role == Role::off_cpu ? ThreadState::sleeping : ThreadState::running;
  // The totals of `perf record --off-cpu` have no real timestamp, so they cannot be clipped to a
  // time range.
  if (parts_.recording.layout(event).time(event.data) >= pipeline::kFirstDummyTime) {
    pipeline::Sample& total = add_sample(place);
    total.period = length;
    total.state = state;
    return;
  }
  const u64 start = place.time - std::min(place.time, length);
  clocks_.give_span(place, state, start, start + length);
}

void WaitWeigher::take_tracepoint(const pipeline::Event& event, const Place& place) {
  const pipeline::SwitchSources::Switch change = sources_.switch_of(event);
  if (change.is_last) {
    clocks_.end(place.tid, place.time);
    tids_in_namespace_.erase(change.leaving);
  } else if (is_counted(place.pid, place.tid)) {
    if (change.leaving != place.tid) tids_in_namespace_[change.leaving] = place.tid;
    clocks_.prepare_to_leave(place, change.state);
    if (!has_switch_records_) clocks_.switch_out(place, false);
  }
  if (has_switch_records_ || change.arriving <= 0) return;
  const i32 tid = own_tid(change.arriving).value_or(change.arriving);
  const pipeline::Thread* thread = parts_.tasks.host().find_thread(tid);
  if (thread != nullptr && !thread->has_exited) clocks_.note_inferred_switch_in(tid, place.time);
}

std::optional<i32> WaitWeigher::own_tid(i32 kernels_tid) const {
  const auto known = tids_in_namespace_.find(kernels_tid);
  return known != tids_in_namespace_.end() ? std::optional(known->second) : std::nullopt;
}

void WaitWeigher::take_wake_up(const pipeline::Event& event, Place place) {
  const pipeline::SwitchSources::Waking waking = sources_.waking_of(event);
  if (place.tid > 0 && waking.waker != place.tid) tids_in_namespace_[waking.waker] = place.tid;
  place.wake_up = waking.context;
  // In a PID namespace, ignore a global TID with no known mapping: it could match another thread.
  if (const auto tid = tids_in_namespace_.empty() ? waking.woken : own_tid(waking.woken))
    clocks_.wake(*tid, place);
}

void WaitWeigher::take_record(const pipeline::Event& event) {
  if (pipeline::SwitchSources::is_switch_record(event)) {
    const formats::SampleId id = parts_.recording.sample_id(event);
    if (pipeline::SwitchSources::ends_selection(event)) return clocks_.end(id.tid, event.time);
    const bool is_departure = pipeline::SwitchSources::is_departure(event);
    is_of_whole_cpus_ = is_of_whole_cpus_ || event.type != RecordType::context_switch;
    // `pipex filter` adds switch-in records, but no switch-out ones, to a sched_switch recording.
    const bool has_left_by_tracepoint =
        is_departure && !has_switch_records_ && sources_.has(Role::tracepoint);
    has_switch_records_ = has_switch_records_ || is_departure;
    if (has_left_by_tracepoint || !is_counted(id.pid, id.tid)) return;
    const Place place{id.pid, id.tid, id.cpu, event.time};
    if (!is_departure) return clocks_.switch_in(place);
    clocks_.switch_out(place, (event.misc & formats::misc::kSwitchPreempt) != 0);
  } else if (event.type == RecordType::lost) {
    clocks_.lose_track();
  } else if (event.type == RecordType::exit) {
    const i32 tid = formats::TaskRecord::decode(event.bytes()).tid;
    clocks_.end(tid, event.time);
    older_threads_.erase(tid);
  } else if (event.type == RecordType::fork && event.time != 0) {
    if (const auto task = formats::TaskRecord::decode(event.bytes()); !task.was_running)
      clocks_.note_fork(task.tid, event.time);
  } else if (event.type == RecordType::comm && (event.misc & formats::misc::kExec) != 0) {
    take_exec(event);
  } else if (event.type == RecordType::comm && event.time == 0) {
    // perf writes a COMM record for its own child too, even if it records another process.
    if (const auto comm = formats::CommRecord::decode(event.bytes()); comm.name != "perf-exec")
      older_threads_.insert(comm.tid);
  }
}

void WaitWeigher::take_exec(const pipeline::Event& event) {
  const auto comm = formats::CommRecord::decode(event.bytes());
  const i32 earlier_tid = parts_.tasks.host().thread(comm.pid, comm.tid).tid_before_exec;
  if (earlier_tid == 0) return clocks_.start_new_program(comm.tid);
  clocks_.end(earlier_tid, event.time);
  clocks_.end(comm.tid, event.time);
  older_threads_.erase(earlier_tid);
  clocks_.note_inferred_switch_in(comm.tid, event.time);  // A filter may have left out the new TID.
}

void WaitWeigher::give(const Place& place, ThreadState state, u64 nanoseconds,
                       ThreadClocks::Ending ending) {
  if (ending.waker != nullptr) add_sample(*ending.waker).wake_up = ending.waker->wake_up;
  pipeline::Sample& sample = add_sample(place);
  sample.period = nanoseconds;
  sample.state = state;
  sample.has_waker = ending.waker != nullptr;
  sample.is_unfinished = ending.is_unfinished;
  if (options_.time_quantum != 0 && state != ThreadState::running) split_last_wait();
}

void WaitWeigher::split_last_wait() {
  constexpr u64 kBytesPerPiece = 256;  // With what the later stages keep for it.
  const u64 quantum = options_.time_quantum;
  for (;;) {
    pipeline::Sample rest = weighed_.back();
    const u64 length =
        std::min(quantum - rest.time % quantum, clocks_.span_from(rest.time).end - rest.time);
    if (rest.period <= length) return;
    if (weighed_.size() > parts_.budget.quota(pipeline::quotas::kThreadClocks) / kBytesPerPiece)
      throw std::runtime_error(
          "the waits span too many intervals of the sort key 'time'; raise --time-quantum or "
          "--memory-limit, or select fewer with --time");
    weighed_.back().period = length;
    rest.period -= length;
    rest.time = clocks_.span_from(rest.time + length).first;
    weighed_.push_back(rest);
  }
}

pipeline::Sample& WaitWeigher::add_sample(const Place& place) {
  const auto recent = threads_.recent(place.pid, place.tid, place.mode);
  pipeline::Sample& sample = weighed_.emplace_back();
  sample.time = place.time;
  sample.address = place.ip;
  sample.thread =
      recent ? *recent : threads_.add(*batch_, {.pid = place.pid, .tid = place.tid}, place.mode);
  sample.cpu = place.cpu;
  sample.misc = static_cast<u16>(place.mode);
  sample.set_chain(batch_->keep({place.chain.data(), place.chain.size() / 8}));
  return sample;
}

void WaitWeigher::on_end() {
  constexpr double kNotablePart = 0.05;
  if (!takes_timed_waits_ && sources_.excludes_kernel()) {
    parts_.messages.warn(
        "waits that began during the recording have no stacks, since it has no samples in the "
        "kernel; for those, record as root or after `sudo sysctl kernel.perf_event_paranoid=1`");
  } else if (clocks_.unsampled_wait_part() >= kNotablePart) {
    parts_.messages.warn(
        fmt::format("{:.0f}% of the waiting time has no stack, since those context switches have "
                    "no sample, as with an event's --filter or :u, or before the end of --delay",
                    100 * clocks_.unsampled_wait_part()));
  }
  if (const u64 broken = clocks_.broken_waits();
      broken > 0 &&
      (parts_.recording.tally.lost_in_buffers > 0 || broken > clocks_.whole_waits() / 100))
    parts_.messages.warn(
        fmt::format("{} left out, since the records that end them are lost or missing",
                    pipeline::counted(broken, "wait")));
  const auto unseen =
      std::ranges::count_if(older_threads_, [this](i32 tid) { return !clocks_.knows(tid); });
  if (unseen > 0 && has_switch_records_ && !is_of_whole_cpus_)
    parts_.messages.warn(
        fmt::format("{} left out, having waited for the whole recording; a stack is taken only "
                    "when a thread leaves the CPU",
                    pipeline::counted(static_cast<u64>(unseen), "thread")));
}

}  // namespace pipex::stages
