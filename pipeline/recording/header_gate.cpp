#include "pipeline/recording/header_gate.h"

namespace pipex::pipeline {

HeaderGate::HeaderGate(MemoryBudget& budget, std::function<void()> build)
    : build_(std::move(build)),
      room_(budget.quota(quotas::kHeaderRecords)),
      budget_(budget),
      charge_(budget, Owner::ordering) {}

void HeaderGate::on_batch(const Batch& batch) {
  auto rest = batch.events;
  for (; !is_open_ && !rest.empty(); rest = rest.subspan(1)) {
    const Event& event = rest[0];
    // The record, plus its entries in `events_` and `round_ends_`, doubled for vector growth.
    const u64 cost = event.size + 2 * (sizeof(Event) + sizeof(std::size_t));
    if (event.is_sample() || cost > room_) {
      open();
      break;
    }
    room_ -= cost;
    holds_timed_records_ = holds_timed_records_ || event.time != 0;
    if (chunks_.empty() || chunks_.back().get() != event.chunk)
      chunks_.push_back(event.chunk->shared_from_this());
    events_.push_back(event);
    charge_.set(vector_bytes(events_) + vector_bytes(round_ends_));
  }
  Stage::on_batch({rest});
}

void HeaderGate::on_round() {
  if (is_open_) return Stage::on_round();
  round_ends_.push_back(events_.size());
}

void HeaderGate::on_pause() {
  if (!is_open_ && holds_timed_records_) open();
  Stage::on_pause();
}

void HeaderGate::on_end() {
  if (!is_open_) open();
  Stage::on_end();
}

void HeaderGate::open() {
  constexpr std::size_t kEventsInBatch = 1024;
  is_open_ = true;
  build_();
  std::size_t first = 0;
  const auto send_up_to = [&](std::size_t end) {
    for (std::size_t count = 0; first < end; first += count) {
      count = std::min(kEventsInBatch, end - first);
      Stage::on_batch({std::span(events_).subspan(first, count)});
      budget_.enforce_limit();
    }
  };
  for (const std::size_t end : round_ends_) {
    send_up_to(end);
    Stage::on_round();
  }
  send_up_to(events_.size());
  events_ = std::vector<Event>();
  round_ends_ = std::vector<std::size_t>();
  chunks_ = std::vector<ChunkRef>();
  charge_.set(0);
}

}  // namespace pipex::pipeline
