#pragma once

#include <fmt/format.h>
#include <deque>

#include "pipeline/recording/block_inflater.h"
#include "pipeline/recording/record_splitter.h"

namespace pipex::pipeline {

// Holds the latest compressed records, and the rounds between them, while a worker inflates them.
class RecordSplitter::Inflater {
 public:
  explicit Inflater(RecordSplitter& outer)
      : outer_(outer),
        blocks_(outer.parts_.budget, outer.parts_.pool, outer.parts_.lookahead.workers,
                outer.parts_.lookahead.inflated_bytes),
        inner_(outer.parts_) {
    inner_.is_inflated_ = true;
  }

  // Takes a compressed record or a round.
  void add(const Event& record, u64 offset) {
    constexpr std::size_t kMostHeldRecords = 64;
    ChunkRef chunk = record.chunk->shared_from_this();
    if (record.type != RecordType::finished_round) {
      formats::FieldReader reader(record.bytes().subspan(formats::kRecordHeaderSize), offset);
      blocks_.add(chunk, record.type == RecordType::compressed2
                             ? reader.take(reader.read<u64>("data size"), "compressed data")
                             : reader.rest());
      ++held_blocks_;
    }
    held_.push_back({record, std::move(chunk), offset});
    while (held_blocks_ > outer_.parts_.lookahead.records || held_.size() > kMostHeldRecords)
      release_oldest();
    if (held_blocks_ == 0) catch_up();
  }

  void catch_up() {
    while (!held_.empty()) release_oldest();
  }

  void note_plain_record() { was_followed_ = true; }

  void finish() const {
    // perf record never writes the rest of a last block that fills its record. The stream went on
    // after it, so it was not cut.
    if (last_was_full_ && was_followed_ && !inner_.partial_.empty()) {
      return inner_.parts_.messages.warn(
          "perf left out the end of its last compressed block, so the last few samples are "
          "missing");
    }
    try {
      inner_.finish();
    } catch (const formats::DecodeError& error) {
      throw located(error);
    }
  }

 private:
  struct Held {
    Event record;
    ChunkRef chunk;
    u64 offset;
  };

  void release_oldest() {
    const Held held = std::move(held_.front());
    held_.pop_front();
    if (held.record.type == RecordType::finished_round)
      return outer_.take_plain_record(held.record, held.offset);
    --held_blocks_;
    ++outer_.parts_.recording.tally.records[static_cast<u8>(held.record.type)];
    last_offset_ = held.offset;
    last_was_full_ = held.record.size > formats::kMaxRecordSize - 16;
    was_followed_ = false;
    try {
      inflate_oldest_block();
    } catch (...) {
      held_.clear();  // Nothing after damage counts.
      throw;
    }
  }

  void inflate_oldest_block() {
    try {
      blocks_.take_block([this](const Piece& piece) { inner_.feed(piece); });
    } catch (const formats::DecodeError& error) {
      throw located(error);
    } catch (const formats::UnusableFile& error) {
      throw formats::DecodeError(last_offset_,
                                 fmt::format("a compressed record is damaged ({})", error.what()));
    } catch (const std::length_error&) {
      throw std::runtime_error(
          fmt::format("byte {}: the zstd window is too large for a --memory-limit of {} MiB; 600M "
                      "is enough for any window",
                      last_offset_, outer_.parts_.budget.limit() / kMiB));
    }
  }

  formats::DecodeError located(const formats::DecodeError& inner) const {
    return {last_offset_,
            fmt::format("in this compressed record, at decompressed {}", inner.what())};
  }

  RecordSplitter& outer_;
  BlockInflater blocks_;
  RecordSplitter inner_;
  std::deque<Held> held_;
  std::size_t held_blocks_ = 0;
  u64 last_offset_ = 0;
  bool last_was_full_ = false, was_followed_ = false;
};

}  // namespace pipex::pipeline
