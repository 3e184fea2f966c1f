#include "pipeline/samples/thread_clocks.h"

#include <algorithm>

namespace pipex::pipeline {

void ThreadClocks::recharge() {
  charge_.set(held_bytes_ + clocks_.bucket_count() * (sizeof(Clock) + 16));
  if (charge_.bytes() > budget_.quota(quotas::kThreadClocks))
    throw std::runtime_error("the stacks of the waiting threads do not fit " +
                             budget_.advice(quotas::kThreadClocks, 2 * charge_.bytes()));
}

ThreadClocks::Clock& ThreadClocks::clock_of(i32 tid) {
  const auto [place, is_new] = clocks_.try_emplace(tid);
  Clock& clock = place->second;
  if (is_new) recharge();
  if (clock.era != era_) {
    broken_waits_ += clock.phase == Phase::waiting ? 1 : 0;
    clock.phase = Phase::unknown;
    clock.has_departure = false;
    clock.waker.place = {};
    clock.era = era_;
  }
  return clock;
}

void ThreadClocks::hold(Held& held, const Place& place) {
  const std::size_t before = held.chain.capacity();
  held.place = place;
  held.chain.assign(place.chain.begin(), place.chain.end());
  held.place.chain = held.chain;
  if (held.chain.capacity() == before) return;
  held_bytes_ += held.chain.capacity() - before;
  recharge();
}

u64 ThreadClocks::time_inside(u64 start, u64 end, u64& first) const {
  u64 sum = 0;
  for (const Span& span : options_.spans) {
    const u64 from = std::max(start, span.first);
    const u64 to = std::min(end, span.end);
    if (from >= to) continue;
    if (sum == 0) first = from;
    sum += to - from;
  }
  return sum;
}

ThreadClocks::Span ThreadClocks::span_from(u64 time) const {
  const Span& span = *std::ranges::upper_bound(options_.spans, time, {}, &Span::end);
  return {std::max(span.first, time), span.end};
}

void ThreadClocks::give_span(Place place, ThreadState state, u64 start, u64 end, Ending ending) {
  if (const u64 length = time_inside(start, end, place.time); length > 0)
    give_(place, state, length, ending);
}

// An out-of-order record adds nothing, since the time before it is already accounted.
void ThreadClocks::advance(Clock& clock, u64 time, bool is_unfinished) {
  const u64 start = std::max(clock.since, reported_up_to_);
  clock.since = std::max(start, time);
  if (clock.phase == Phase::waiting) {
    wait_ns_ += clock.since - start;
    if (!clock.is_wait_sampled) unsampled_wait_ns_ += clock.since - start;
    const bool has_waker =
        clock.waker.place.wake_up != WakeUp::none && clock.wait != ThreadState::preempted;
    return give_span(clock.left.place, clock.wait, start, time,
                     {has_waker ? &clock.waker.place : nullptr, is_unfinished});
  }
  u64 first = 0;
  if (clock.phase == Phase::running && options_.counts_running)
    clock.ungiven += time_inside(start, time, first);
}

void ThreadClocks::give_running(Clock& clock, u64 most) {
  const u64 length = std::min(clock.ungiven, most);
  if (length == 0) return;
  clock.ungiven -= length;
  Place place = clock.ran.place;
  place.time = std::min(clock.since, options_.spans.back().end);
  give_(place, ThreadState::running, length, {});
}

void ThreadClocks::give_unsampled(Clock& clock, const Place& place, u64 threshold) {
  if (clock.ungiven <= threshold) return;
  hold(clock.ran, {place.pid, place.tid, place.cpu});
  give_running(clock);
}

void ThreadClocks::give_rest(Clock& clock) {
  give_unsampled(clock, clock.ran.place, options_.most_for_a_sample);
  give_running(clock);
}

ThreadClocks::Clock& ThreadClocks::seen_running(const Place& place) {
  Clock& clock = clock_of(place.tid);
  if (clock.phase == Phase::waiting) ++broken_waits_;
  if (clock.phase != Phase::running && clock.phase != Phase::rumoured) clock.since = place.time;
  if (clock.ran.place.tid == 0) hold(clock.ran, {place.pid, place.tid, place.cpu});
  clock.phase = Phase::running;
  advance(clock, place.time);
  return clock;
}

void ThreadClocks::run_at(const Place& sample) {
  Clock& clock = seen_running(sample);
  if (!options_.counts_running) return;
  if (u64 first = 0; time_inside(sample.time, sample.time + 1, first) == 0)
    give_unsampled(clock, sample, options_.most_for_a_sample);
  hold(clock.ran, sample);
  give_running(clock, options_.most_for_a_sample);
  give_unsampled(clock, sample, options_.most_unsampled);
}

void ThreadClocks::prepare_to_leave(const Place& sample, ThreadState state) {
  Clock& clock = seen_running(sample);
  // Two events may each sample the switch.
  if (!clock.has_departure || !sample.chain.empty()) hold(clock.left, sample);
  if (!clock.has_departure || state != ThreadState::unknown) clock.wait = state;
  clock.has_departure = true;
}

void ThreadClocks::switch_out(const Place& record, bool is_preempted) {
  // A thread can be woken while it is still on its way off the CPU.
  constexpr u64 kLongestSwitch = 200'000;
  Clock& clock = seen_running(record);
  give_unsampled(clock, record, options_.most_unsampled);
  if (clock.waker.place.time + kLongestSwitch < record.time) clock.waker.place = {};
  if (!clock.has_departure) hold(clock.left, record);
  if (!clock.has_departure || clock.wait == ThreadState::unknown)
    clock.wait = ThreadState::sleeping;
  if (is_preempted) clock.wait = ThreadState::preempted;
  clock.is_wait_sampled = std::exchange(clock.has_departure, false);
  clock.phase = Phase::waiting;
}

void ThreadClocks::switch_in(const Place& record) {
  Clock& clock = clock_of(record.tid);
  if (clock.phase == Phase::unborn && options_.counts_running)
    give_span(record, ThreadState::preempted, std::max(clock.since, reported_up_to_), record.time);
  if (clock.phase == Phase::waiting) {
    ++whole_waits_;
    advance(clock, record.time);
  }
  // If the thread is still marked as running, its switch-out was missed.
  clock.phase = Phase::unknown;
  clock.has_departure = false;
  clock.waker.place = {};
  seen_running(record);
}

// The kernel may sample one wake-up for both threads, and then only the first has a whole stack.
void ThreadClocks::wake(i32 tid, const Place& waker) {
  constexpr u64 kLongestSample = 100'000;
  if (!clocks_.contains(tid)) return;
  Clock& clock = clock_of(tid);
  const Place& known = clock.waker.place;
  const bool is_repeated = known.tid == waker.tid && waker.time <= known.time + kLongestSample;
  const bool is_woken = clock.phase == Phase::waiting && known.time >= clock.left.place.time;
  if (known.wake_up == WakeUp::none || !(is_repeated || is_woken)) hold(clock.waker, waker);
}

void ThreadClocks::note_inferred_switch_in(i32 tid, u64 time) {
  Clock& clock = clock_of(tid);
  if (const Place& last = clock.ran.place; last.tid != 0)
    return switch_in({last.pid, tid, last.cpu, time});
  clock.phase = Phase::rumoured;
  clock.since = time;
}

void ThreadClocks::note_fork(i32 tid, u64 time) {
  end(tid, 0);
  Clock& clock = clock_of(tid);
  clock.phase = Phase::unborn;
  clock.since = time;
}

void ThreadClocks::start_new_program(i32 tid) {
  const auto found = clocks_.find(tid);
  if (found == clocks_.end()) return;
  const Place& last = found->second.ran.place;
  hold(found->second.ran, {last.pid, last.tid, last.cpu});
}

void ThreadClocks::end(i32 tid, u64 time) {
  if (!clocks_.contains(tid)) return;
  Clock& clock = clock_of(tid);
  if (clock.phase == Phase::running) advance(clock, time);
  if (clock.phase == Phase::waiting) ++broken_waits_;
  give_rest(clock);
  held_bytes_ -=
      clock.ran.chain.capacity() + clock.left.chain.capacity() + clock.waker.chain.capacity();
  clocks_.erase(tid);
}

void ThreadClocks::report_up_to(u64 time) {
  std::vector<i32> tids;
  tids.reserve(clocks_.size());
  for (const auto& [tid, clock] : clocks_) tids.push_back(tid);
  std::ranges::sort(tids);
  for (const i32 tid : tids) {
    Clock& clock = clock_of(tid);
    if (clock.phase == Phase::running || clock.phase == Phase::waiting) advance(clock, time, true);
    give_rest(clock);
  }
  reported_up_to_ = std::max(reported_up_to_, time);
}

}  // namespace pipex::pipeline
