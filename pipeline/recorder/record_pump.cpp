#include "pipeline/recorder/record_pump.h"

namespace pipex::pipeline {

using formats::kRecordHeaderSize;
using formats::load;
using formats::RecordType;

RecordPump::RecordPump(const EventPlan& plan, OpenEvents& events, Listeners given)
    : listeners(std::move(given)), plan_(plan), events_(events), other_wakers_(plan.other_wakers) {
  for (const EventPlan::Part& part : plan.parts) {
    if (part.role == EventPlan::Role::large_dumps && events.has_large_dumps())
      sizers_.try_emplace(part.event);
  }
  for (const auto& [tid, status] : events.threads()) {
    if (other_wakers_) other_wakers_->note_thread(tid);
  }
}

bool RecordPump::drain() {
  constexpr std::size_t kPiece = 256 * kKiB;
  constexpr int kMostPasses = 4;
  fullest_ = 0;
  bool has_records = false;
  const auto flush = [&] {
    has_records = has_records || !out_.empty();
    listeners.write(out_);
    out_.clear();
  };
  const auto drain_rings = [&] {
    for (RingBuffer& ring : events_.rings()) {
      fullest_ = std::max(fullest_, ring.drain([&](Bytes record, bool is_late) {
        take(record, is_late);
        if (out_.size() >= kPiece) flush();
      }));
    }
  };
  drain_rings();
  for (int pass = 1; pass < kMostPasses && truncated_waits_.read_stacks(); ++pass) drain_rings();
  truncated_waits_.end_round();
  if (other_wakers_) other_wakers_->end_round(std::bind_front(&RecordPump::take_other_waker, this));
  flush();
  duplicates_.end_round();
  return has_records;
}

// Disable tracking last, or the last samples would have unknown threads and maps. A thread created
// just now may keep sampling, so past the end mark only tracking records are kept.
void RecordPump::stop() {
  const auto is_tracking = [](const EventPlan::Part& part) {
    return part.role == EventPlan::Role::tracking;
  };
  events_.set_enabled(std::not_fn(is_tracking), false);
  for (RingBuffer& ring : events_.rings()) ring.mark_end();
  events_.set_enabled(is_tracking, false);
}

void RecordPump::take(Bytes record, bool is_late) {
  const RecordType type = formats::record_type(load<u32>(record.data()));
  const formats::SampleLayout& layout = plan_.layouts[0];
  if (const std::size_t end = formats::end_of_payload(type, record); end != 0)
    record = record.first(std::min(record.size(), end + layout.trailer_size()));
  const formats::SampleId id =
      type == RecordType::sample ? layout.sample_id(record.data()) : layout.trailer(record);
  const OpenEvents::Opened* event = events_.find(id.id);
  if (event == nullptr) return;  // Its thread exited while the event was being opened.
  if (is_late && event->part->role != EventPlan::Role::tracking) return;
  if (event->part->scope == EventPlan::Scope::whole_processes && type != RecordType::lost &&
      !is_map_by_other_thread(type, id))
    return;
  if (other_wakers_ && type == RecordType::sample &&
      event->part->role == EventPlan::Role::other_wakers)
    return other_wakers_->hold(record);
  if (events_.may_have_duplicates() && type != RecordType::lost &&
      !duplicates_.is_first_source(id.tid, event->stream, id.id))
    return;
  if (type == RecordType::fork && is_start_of_attached_thread(record, id.time)) return;
  if (type == RecordType::sample) return take_sample(record, *event->part);
  const std::size_t start = out_.size();
  take_other(record, type, id.tid, *event->part);
  end_record(start);
}

// The initial records already give an attached thread's comm. Its FORK record would replace that
// with the comm of its parent, which may have exited before it was recorded.
bool RecordPump::is_start_of_attached_thread(Bytes fork, u64 time) const {
  return time < attach_end_ && events_.threads().contains(formats::TaskRecord::decode(fork).tid);
}

// The event for whole processes also reports forks and exits, and child processes inherit it.
bool RecordPump::is_map_by_other_thread(RecordType type, const formats::SampleId& id) const {
  return type == RecordType::mmap2 && !events_.threads().contains(id.tid) &&
         std::ranges::any_of(events_.threads(),
                             [&id](const auto& thread) { return thread.second.pid == id.pid; });
}

void RecordPump::take_sample(Bytes record, const EventPlan::Part& part) {
  const formats::SampleLayout& layout = plan_.layouts[part.event];
  const formats::SampleTail tail = layout.tail(record);
  const i32 tid = layout.tid(record.data());
  ++samples_[part.event];
  if (other_wakers_ && !tail.raw.empty()) other_wakers_->note_tracepoint(tid, tail.raw);
  const auto sizer = sizers_.find(part.event);
  if (sizer != sizers_.end()) sizer->second.note_sample();
  if (tail.user_registers.mask == 0 || part.attr.sample_stack_user == 0)
    return add_sample_start(part.event, record);

  const Bytes registers = tail.user_registers.values.bytes();
  const TruncatedWaitStacks::Sample sample{part.event,
                                           layout.time(record.data()),
                                           {record.data(), registers.data() + registers.size()},
                                           tail.user_stack};
  if (sizer == sizers_.end()) return add_with_dump(sample);
  const bool is_full = sample.dump.size() == part.attr.sample_stack_user;
  const bool is_switch = plan_.events[part.event].attr.samples_each_switch();
  if (is_switch) truncated_waits_.note_switch(tid, sample.time);
  const bool is_cut = (is_full || is_switch) &&
                      sizer->second.note_dump(layout.pid(record.data()), tid, tail, is_full);
  if (is_cut && is_switch && sample.dump.size() <= formats::Attr::kLargeDump)
    return truncated_waits_.hold(tid, sample);
  add_with_dump(sample);
}

void RecordPump::add_sample_start(u16 event, Bytes start) {
  const std::size_t at = out_.size();
  add(start);
  formats::store(&out_[at + kRecordHeaderSize], plan_.events[event].ids[0]);
}

// The dump comes last: its size, its bytes, and how many of them the kernel filled.
void RecordPump::add_with_dump(const TruncatedWaitStacks::Sample& sample) {
  const std::size_t start = out_.size();
  add_sample_start(sample.event, sample.start);
  const std::size_t room = formats::kMaxRecordSize - sample.start.size() - 2 * sizeof(u64);
  const u64 size = std::min(sample.dump.size(), room) / 8 * 8;
  add(std::as_bytes(std::span(&size, 1)));
  add(sample.dump.first(size));
  if (size > 0) add(std::as_bytes(std::span(&size, 1)));
  end_record(start);
}

// It joins the recording's event for wake-ups, as a sample with no registers and no stack dump.
void RecordPump::take_other_waker(Bytes sample) {
  const u16 event =
      std::ranges::find(plan_.parts, EventPlan::Role::other_wakers, &EventPlan::Part::role)->event;
  const std::size_t start = out_.size();
  add_sample_start(event, sample);
  if (plan_.events[event].attr.has_stack_dumps()) out_.resize(out_.size() + 2 * sizeof(u64));
  end_record(start);
}

void RecordPump::take_other(Bytes record, RecordType type, i32 tid, const EventPlan::Part& part) {
  add(record);
  formats::store(&out_[out_.size() - sizeof(u64)], plan_.events[part.event].ids[0]);
  if (type == RecordType::lost) reported_losses_ += load<u64>(&record[16]);
  if (type == RecordType::exit) ++exits_;
  if (type == RecordType::exit && events_.may_have_duplicates()) duplicates_.note_exit(tid);
  if (other_wakers_ && type == RecordType::exit)
    other_wakers_->note_exit(tid, plan_.layouts[0].trailer(record).time);
  if (other_wakers_ && type == RecordType::context_switch) other_wakers_->note_thread(tid);
  if (type == RecordType::context_switch && listeners.on_switch) listeners.on_switch(tid);
  if (type == RecordType::fork) {
    const auto task = formats::TaskRecord::decode(record);
    unseen_threads_.erase(task.tid);
    if (listeners.on_start) listeners.on_start(task.pid);
  }
  if (type == RecordType::comm) {
    const auto comm = formats::CommRecord::decode(record);
    if (comm.is_exec && listeners.on_start) listeners.on_start(comm.pid);
    if (comm.is_exec && listeners.on_exec)
      listeners.on_exec(comm.pid, plan_.layouts[0].trailer(record).time);
  }
}

bool RecordPump::may_grow_dumps() const {
  return std::ranges::any_of(sizers_, [](const auto& sizer) { return !sizer.second.is_large(); });
}

void RecordPump::resize_dumps() {
  const auto now = monotonic_time();
  for (auto& entry : sizers_) {
    const u16 event = entry.first;
    DumpSizer& sizer = entry.second;
    if (!sizer.end_round(now, events_.sampled_cpus().size(), fullest_)) continue;
    const auto set_enabled = [&](bool is_large, bool is_enabled) {
      const auto role = is_large ? EventPlan::Role::large_dumps : EventPlan::Role::sampling;
      events_.set_enabled(
          [&](const EventPlan::Part& part) { return part.event == event && part.role == role; },
          is_enabled);
    };
    // Overlap the two events for switches and wake-ups: a duplicate sample does no harm, but a
    // missed one leaves no stack. For other events, a gap is better than a duplicate.
    const bool is_large = sizer.is_large();
    const formats::Attr& attr = plan_.events[event].attr;
    const bool may_overlap =
        attr.counts_switches() || attr.get(formats::Attr::kType) == formats::Attr::kTracepoint;
    if (may_overlap) set_enabled(is_large, true);
    set_enabled(!is_large, false);
    if (!may_overlap) set_enabled(is_large, true);
  }
}

}  // namespace pipex::pipeline
