#include "stages/switch_keeper.h"

#include <fmt/core.h>
#include <algorithm>

namespace pipex::stages {

using formats::RecordType;
using pipeline::SwitchSources;

SwitchKeeper::SwitchKeeper(const Parts& parts, const pipeline::Selection& selection)
    : parts_(parts),
      selection_(selection),
      out_(parts.budget),
      charge_(parts.budget, pipeline::Owner::processes) {}

bool SwitchKeeper::has_waits() const {
  using Role = SwitchSources::Role;
  return sources_->has(Role::tracepoint) || sources_->has(Role::departure);
}

void SwitchKeeper::warn_of_dropped_records() const {
  const auto warn = [this](std::string_view problem) {
    parts_.messages.warn(fmt::format(
        "a selection by {}; for that use, select in the command that reads the recording",
        problem));
  };
  const bool drops_threads =
      !selection_.pids.empty() || !selection_.tids.empty() || !selection_.comms.empty();
  if (has_waits() && (selection_.needs_locations() || !selection_.cpus.empty())) {
    warn("function, DSO or CPU drops samples that --wall and --off-cpu need");
  } else if (drops_threads && sources_->has(SwitchSources::Role::wake_up)) {
    warn("task drops the other threads' wake-ups, which -s waker needs");
  } else if ((drops_threads || !selection_.cpus.empty()) && !has_waits() &&
             sources_->has_switch_records()) {
    warn("task or CPU drops the other threads' switches, which --latency needs");
  }
}

void SwitchKeeper::on_batch(const pipeline::Batch& batch) {
  if (std::exchange(awaits_spans_, selection_.awaits_origin())) {
    spans_ = selection_.times_on_clock();
    std::ranges::sort(spans_, std::greater<>(), &pipeline::Selection::Range::first);
  }
  const pipeline::Event& first = batch.events.front();
  if (!sources_ && (first.is_sample() || SwitchSources::is_switch_record(first))) {
    sources_.emplace(parts_.recording);
    warn_of_dropped_records();
  }
  if (!sources_ || !has_waits()) return Stage::on_batch(batch);
  for (const pipeline::Event& event : batch.events) {
    cross_edges_before(event.time);
    const bool is_after_all = !selection_.times.empty() && spans_.empty() && event.time != 0;
    if (!is_after_all) note_selected(event);
    if (event.is_sample() || !is_after_all) Stage::on_batch({std::span(&event, 1)});
    if (!is_after_all) follow(event);
  }
}

void SwitchKeeper::cross_edges_before(u64 time) {
  while (!spans_.empty() && time != 0) {
    const auto [first, last] = spans_.back();
    if (is_inside_ ? time <= last : time < first) return;
    // Sort by time, since each sched_switch sample also ends another thread's wait.
    std::vector<std::reference_wrapper<Departure>> open;
    for (auto& [tid, departure] : departures_) {
      if (departure.is_open) open.emplace_back(departure);
    }
    std::ranges::stable_sort(open, {},
                             [](const Departure& departure) { return departure.id.time; });
    for (Departure& departure : open) {
      if (is_inside_) {
        add_switch(departure.id, last, departure.like, 0);
        continue;
      }
      selected_[departure.id.tid] = {departure.id, departure.like.attr};
      departure.like.time = first;
      parts_.recording.layout(departure.like).set_time(departure.sample, first);
      add(departure.sample, departure.like);
      if (departure.misc != 0) add_switch(departure.id, first, departure.like, departure.misc);
    }
    if (is_inside_) spans_.pop_back();
    is_inside_ = !is_inside_;
    if (is_inside_ || spans_.empty()) continue;
    for (const auto& [tid, task] : std::exchange(selected_, {})) end_selection_of(task, last);
  }
}

// Runs before the record is passed on, so that time before a rename keeps the thread's old name.
void SwitchKeeper::note_selected(const pipeline::Event& event) {
  if (selection_.comms.empty() && selection_.times.size() < 2) return;
  const auto is_selected = [this](i32 pid, i32 tid) {
    return selection_.has_task(pid, tid, parts_.tasks.host().thread(pid, tid).comm);
  };
  if (event.type == RecordType::exit) {
    selected_.erase(formats::TaskRecord::decode(event.bytes()).tid);
  } else if (event.type == RecordType::comm) {
    const auto comm = formats::CommRecord::decode(event.bytes());
    if (is_selected(comm.pid, comm.tid)) return;
    if (const auto left = selected_.extract(comm.tid)) end_selection_of(left.mapped(), event.time);
  } else if (event.is_sample() || SwitchSources::is_switch_record(event)) {
    const formats::SampleId id = parts_.recording.sample_id(event);
    if (id.tid > 0 && (is_inside_ || selection_.times.empty()) && is_selected(id.pid, id.tid))
      selected_[id.tid] = {id, event.attr};
  }
}

void SwitchKeeper::end_selection_of(const Task& task, u64 time) {
  add_switch(task.id, time, {.attr = task.attr}, SwitchSources::kEndOfSelection);
}

void SwitchKeeper::follow(const pipeline::Event& event) {
  using Role = SwitchSources::Role;
  if (event.type == RecordType::exit) return forget(formats::TaskRecord::decode(event.bytes()).tid);
  if (event.type == RecordType::lost) {
    while (!departures_.empty()) forget(departures_.begin()->first);
  }
  const Role role = event.is_sample() ? sources_->role_of_event(event.attr) : Role::none;
  if (role != Role::departure && role != Role::tracepoint &&
      !SwitchSources::is_switch_record(event))
    return;
  const formats::SampleId id = parts_.recording.sample_id(event);
  if (!event.is_sample()) {
    const auto known = departures_.find(id.tid);
    if (known == departures_.end() || !SwitchSources::is_departure(event)) return forget(id.tid);
    known->second.is_open = true;
    known->second.misc = event.misc;
    return;
  }
  const bool tells_all = role == Role::tracepoint && !sources_->has_switch_records();
  const pipeline::Thread& thread = parts_.tasks.thread_of(event);
  const bool is_kept = selection_.has_task(id.pid, id.tid, thread.comm);
  if (is_kept && !spans_.empty() && id.tid > 0 && !thread.has_exited) {
    forget(id.tid);
    departures_[id.tid] = {{event.bytes().begin(), event.bytes().end()}, event, id, tells_all};
    charge_.add(event.size + sizeof(Departure));
    if (charge_.bytes() > parts_.budget.quota(pipeline::quotas::kThreadClocks))
      throw std::runtime_error(
          "the samples of the waiting threads do not fit " +
          parts_.budget.advice(pipeline::quotas::kThreadClocks, 2 * charge_.bytes()));
  }
  if (!tells_all) return;
  const i32 next = sources_->switch_of(event).arriving;
  forget(next);
  const pipeline::Thread* arriving = next > 0 ? parts_.tasks.host().find_thread(next) : nullptr;
  if (arriving == nullptr || is_kept) return;
  formats::SampleId next_id = id;
  next_id.pid = arriving->process->pid;
  next_id.tid = next;
  add_switch(next_id, event.time, event, 0);
}

void SwitchKeeper::forget(i32 tid) {
  if (const auto gone = departures_.extract(tid))
    charge_.set(charge_.bytes() - gone.mapped().sample.size() - sizeof(Departure));
}

void SwitchKeeper::add_switch(formats::SampleId id, u64 time, const pipeline::Event& like,
                              u16 misc) {
  id.time = time;
  formats::FieldWriter record = formats::begin_record(RecordType::context_switch, misc);
  record.put_bytes(parts_.recording.layout(like).encode_trailer(id));
  add(formats::finish_record(record), {.time = time, .attr = like.attr});
}

void SwitchKeeper::add(Bytes record, const pipeline::Event& like) {
  out_.make(record, like);
  out_.send(*this);
}

}  // namespace pipex::stages
