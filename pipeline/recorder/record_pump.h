#pragma once

#include "pipeline/recorder/dump_sizer.h"
#include "pipeline/recorder/duplicate_filter.h"
#include "pipeline/recorder/open_events.h"
#include "pipeline/recorder/truncated_wait_stacks.h"

namespace pipex::pipeline {

// Moves records from the kernel's buffers into the stream. On the way each gets the ID of the
// recording's event, and a stack dump loses its unused part.
class RecordPump {
 public:
  struct Listeners {
    std::function<void(Bytes)> write;
    std::function<void(i32 pid)> on_start = {};
    std::function<void(i32 pid, u64 time)> on_exec = {};
    std::function<void(i32 tid)> on_switch = {};
  };

  RecordPump(const EventPlan& plan, OpenEvents& events, Listeners listeners);

  // Empties each buffer once. Returns whether a record went into the stream.
  bool drain();
  // Disables all events. One more drain then takes what they have recorded.
  void stop();
  // Grows or shrinks the dumps, by what has been drained.
  void resize_dumps();
  bool may_grow_dumps() const;
  u64 reported_losses() const { return reported_losses_; }
  u64 samples_of(u16 event) const { return samples_[event]; }
  u64 exits() const { return exits_; }
  // Whether a thread that started during the attaching has shown no sign of having events.
  bool has_missed_threads() const { return !unseen_threads_.empty(); }

  Listeners listeners;

 private:
  void take(Bytes record, bool is_late);
  bool is_start_of_attached_thread(Bytes fork, u64 time) const;
  bool is_map_by_other_thread(formats::RecordType type, const formats::SampleId& id) const;
  void take_sample(Bytes record, const EventPlan::Part& part);
  void add_sample_start(u16 event, Bytes start);
  void add_with_dump(const TruncatedWaitStacks::Sample& sample);
  void take_other_waker(Bytes sample);
  void take_other(Bytes record, formats::RecordType type, i32 tid, const EventPlan::Part& part);
  void end_record(std::size_t start) {
    formats::store(&out_[start + 6], static_cast<u16>(out_.size() - start));
  }
  void add(Bytes bytes) { out_.insert(out_.end(), bytes.begin(), bytes.end()); }

  const EventPlan& plan_;
  OpenEvents& events_;
  u64 attach_end_ = monotonic_time();
  std::set<i32> unseen_threads_ = events_.late_threads();
  std::map<u16, DumpSizer> sizers_;  // Of the events whose dumps can grow.
  DuplicateFilter duplicates_;
  TruncatedWaitStacks truncated_waits_{std::bind_front(&RecordPump::add_with_dump, this)};
  std::optional<OtherWakers> other_wakers_;
  Buffer out_;
  double fullest_ = 0;
  u64 reported_losses_ = 0, exits_ = 0;
  std::vector<u64> samples_ = std::vector<u64>(plan_.events.size());
};

}  // namespace pipex::pipeline
