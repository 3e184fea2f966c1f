#include "pipeline/recording/event_queue.h"

#include <algorithm>

namespace pipex::pipeline {
namespace {
// Small enough that a batch and what later stages make of it stay in the CPU's cache.
constexpr std::size_t kMergedBatchSize = 512;
constexpr u64 kSegmentOverhead = 128;
}  // namespace

EventQueue::EventQueue(MemoryBudget& budget, Deliver deliver)
    : budget_(budget),
      deliver_(std::move(deliver)),
      batch_(kMergedBatchSize),
      charge_(budget, Owner::ordering) {}

void EventQueue::push(std::span<const Event> events) {
  while (!events.empty()) {
    const bool timed = events[0].time != 0;
    std::size_t count = 1;
    while (count < events.size() && events[count].chunk == events[0].chunk &&
           (events[count].time != 0) == timed)
      ++count;
    if (timed) {
      hold(events.first(count));
    } else {
      deliver_({events.first(count)});
    }
    events = events.subspan(count);
  }
  recharge();
}

void EventQueue::hold(std::span<const Event> events) {
  const auto segment = segments_.insert(
      segments_.end(), {events[0].chunk->shared_from_this(), {events.begin(), events.end()}});
  if (pins_[events[0].chunk]++ == 0) pinned_bytes_ += events[0].chunk->footprint();
  segment_bytes_ += events.size_bytes() + kSegmentOverhead;
  size_ += events.size();

  const Event* const end = segment->events.data() + events.size();
  for (const Event* first = segment->events.data(); first != end;) {
    const Event* last = first + 1;
    while (last != end && last->time >= last[-1].time) ++last;
    for (const Event* at = first; at != last && at->time < delivered_up_to_; ++at) ++late_events_;
    latest_ = std::max(latest_, last[-1].time);
    runs_.push_back({first->time, arrivals_++, first, last, segment});
    std::ranges::push_heap(runs_, std::greater<>());
    ++segment->runs;
    first = last;
  }
}

bool EventQueue::shed_if_over_budget() {
  const auto is_over = [this] {
    return !empty() && pinned_bytes_ + charge_.bytes() > budget_.quota(quotas::kOrdering);
  };
  if (!is_over()) return false;
  while (is_over()) deliver(~u64{0}, (size_ + 1) / 2);
  return true;
}

void EventQueue::deliver(u64 time, std::size_t most) {
  while (const std::size_t count = merge_batch(time, std::min(most, batch_.size()))) {
    most -= count;
    size_ -= count;
    delivered_up_to_ = std::max(delivered_up_to_, batch_[count - 1].time);
    deliver_({std::span(batch_).first(count)});
    release_spent_segments();
  }
  if (empty()) latest_ = 0;
  if (runs_.capacity() > 4 * runs_.size() + 1024) runs_.shrink_to_fit();
  recharge();
}

std::size_t EventQueue::merge_batch(u64 time, std::size_t most) {
  Event* out = batch_.data();
  const Event* const full = out + most;
  // With many busy CPUs the two earliest runs change often, so `merge_first_two` gains little.
  // After a poor attempt, skip it for kPairRetry events.
  constexpr std::ptrdiff_t kLeastPairGain = 4, kPairRetry = 32;
  std::ptrdiff_t next_pair_try = 0;
  while (out != full && !runs_.empty() && runs_[0].time <= time) {
    if (runs_.size() > 1 && out == batch_.data() + next_pair_try) {
      Event* const before = out;
      out = merge_first_two(time, out, full);
      next_pair_try = out - batch_.data() + (out - before > kLeastPairGain ? 1 : kPairRetry);
      continue;
    }
    Run& run = runs_[0];
    *out++ = *run.at++;
    if (run.at != run.end) {
      run.time = run.at->time;
    } else {
      if (--run.segment->runs == 0) spent_.splice(spent_.end(), segments_, run.segment);
      run = runs_.back();
      runs_.pop_back();
    }
    sink_run(0);
  }
  return static_cast<std::size_t>(out - batch_.data());
}

// Merges the two earliest runs until another run's event is due, without the heap and without a
// branch on their times. Each run keeps at least one event, so neither leaves the heap here.
Event* EventQueue::merge_first_two(u64 time, Event* out, const Event* full) {
  const std::size_t second = runs_.size() > 2 && runs_[1] > runs_[2] ? 2 : 1;
  u64 others = time;
  for (const std::size_t third : {3 - second, 2 * second + 1, 2 * second + 2}) {
    if (third < runs_.size()) others = std::min(others, runs_[third].time);
  }
  const bool first_is_older = runs_[0].arrival < runs_[second].arrival;
  Run& older = runs_[first_is_older ? 0 : second];
  Run& newer = runs_[first_is_older ? second : 0];
  const Event* from_older = older.at;
  const Event* from_newer = newer.at;
  while (out != full && from_older + 1 != older.end && from_newer + 1 != newer.end) {
    const bool takes_newer = from_newer->time < from_older->time;
    const Event* next = takes_newer ? from_newer : from_older;
    if (next->time >= others) break;
    *out++ = *next;
    from_newer += takes_newer ? 1 : 0;
    from_older += takes_newer ? 0 : 1;
  }
  older.at = from_older;
  older.time = from_older->time;
  newer.at = from_newer;
  newer.time = from_newer->time;
  sink_run(second);
  sink_run(0);
  return out;
}

void EventQueue::sink_run(std::size_t at) {
  for (std::size_t child = 2 * at + 1; child < runs_.size(); at = child, child = 2 * at + 1) {
    if (child + 1 < runs_.size() && runs_[child] > runs_[child + 1]) ++child;
    if (!(runs_[at] > runs_[child])) return;
    std::swap(runs_[at], runs_[child]);
  }
}

void EventQueue::release_spent_segments() {
  for (const auto& segment : spent_) {
    segment_bytes_ -= segment.events.size() * sizeof(Event) + kSegmentOverhead;
    const auto pin = pins_.find(segment.chunk.get());
    if (--pin->second != 0) continue;
    pinned_bytes_ -= segment.chunk->footprint();
    pins_.erase(pin);
  }
  spent_.clear();
}

// Chunks carry their own charge, as input.
void EventQueue::recharge() { charge_.set(segment_bytes_ + vector_bytes(runs_)); }
}  // namespace pipex::pipeline
