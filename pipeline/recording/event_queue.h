#pragma once
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <list>

#include "pipeline/core/chunk.h"
#include "pipeline/event.h"

namespace pipex::pipeline {
// Holds events and lets them out by time; equal times keep their order of arrival. The input is a
// few sorted runs, one for each ring buffer, so they are merged rather than sorted.
class EventQueue {
 public:
  using Deliver = std::function<void(const Batch&)>;

  EventQueue(MemoryBudget& budget, Deliver deliver);

  // Events with no time are delivered at once.
  void push(std::span<const Event> events);
  void deliver_up_to(u64 time) { deliver(time, size_); }
  void deliver_all() { deliver_up_to(~u64{0}); }
  // If the queue and the chunks that it pins are over their memory quota, delivers the
  // oldest half and returns true.
  bool shed_if_over_budget();

  bool empty() const { return size_ == 0; }
  u64 latest_time() const { return latest_; }
  // Events that arrived after a later one had left.
  u64 late_events() const { return late_events_; }

 private:
  // The events of one call that lie in one chunk.
  struct Segment {
    ChunkRef chunk;
    std::vector<Event> events;
    std::size_t runs = 0;
  };
  struct Run {
    u64 time, arrival;
    const Event *at, *end;
    std::list<Segment>::iterator segment;

    bool operator>(const Run& other) const {
      return time != other.time ? time > other.time : arrival > other.arrival;
    }
  };

  void hold(std::span<const Event> events);
  void deliver(u64 time, std::size_t most);
  std::size_t merge_batch(u64 time, std::size_t most);
  Event* merge_first_two(u64 time, Event* out, const Event* full);
  void sink_run(std::size_t at);
  void release_spent_segments();
  void recharge();

  MemoryBudget& budget_;
  Deliver deliver_;
  std::list<Segment> segments_, spent_;
  std::vector<Run> runs_;  // A heap, earliest first.
  std::vector<Event> batch_;
  boost::unordered_flat_map<const Chunk*, std::size_t> pins_;
  std::size_t size_ = 0;
  u64 arrivals_ = 0, latest_ = 0, delivered_up_to_ = 0, late_events_ = 0;
  u64 pinned_bytes_ = 0, segment_bytes_ = 0;
  Charge charge_;
};
}  // namespace pipex::pipeline
