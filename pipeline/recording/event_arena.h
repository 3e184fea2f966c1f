#pragma once
#include "pipeline/core/chunk.h"
#include "pipeline/stage.h"

namespace pipex::pipeline {
// The next batch of a stage that passes some events on and makes others.
class EventArena {
 public:
  explicit EventArena(MemoryBudget& budget) : pool_(budget, 128 * kKiB), filler_(pool_) {}

  void pass(const Event& event) { events_.push_back(event); }

  // Adds a copy of a record, which takes its time, its thread and its owner from `like`.
  Event& make(Bytes source, const Event& like = {}) {
    std::memcpy(filler_.room(source.size()).data(), source.data(), source.size());
    const Piece piece = filler_.cut(source.size());
    const Bytes record = piece.bytes;
    if (chunks_.empty() || chunks_.back() != piece.chunk) chunks_.push_back(piece.chunk);
    return events_.emplace_back(
        Event{piece.bytes.data(), like.time, piece.chunk.get(), like.pid, like.tid,
              static_cast<u16>(record.size()), formats::load<u16>(&record[4]), like.attr,
              formats::record_type(formats::load<u32>(record.data())), like.unwound});
  }

  bool is_full() const { return chunks_.size() > 2; }
  // Hands the events to the stage after `owner`, and forgets them.
  void send(Stage& owner) {
    owner.Stage::on_batch(batch());
    clear();
  }
  Batch batch() const { return {events_}; }
  void clear() {
    events_.clear();
    chunks_.clear();
  }

 private:
  ChunkPool pool_;
  ChunkFiller filler_;
  std::vector<ChunkRef> chunks_;
  std::vector<Event> events_;
};
}  // namespace pipex::pipeline
