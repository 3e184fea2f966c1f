#pragma once
#include "pipeline/core/chunk.h"
#include "pipeline/io/worker_pool.h"
#include "pipeline/recording/record_decoder.h"
#include "pipeline/stage.h"

namespace pipex::pipeline {
// Cuts one stream of bytes into events and hands them on. Only a record that straddles two pieces
// is copied. Compressed records are inflated into a second splitter, so no stage sees them.
// At damage it hands on all that came before, and then throws DecodeError.
class RecordSplitter {
 public:
  // How far inflating may run ahead of the chain.
  struct Lookahead {
    WorkerPool* workers = nullptr;
    std::size_t records = 0;  // Compressed ones that `feed` may leave for later.
    u64 inflated_bytes = 0;
  };
  struct Parts {
    Recording& recording;
    MemoryBudget& budget;
    Messages& messages;
    ChunkPool& pool;  // For inflated data.
    Stage& next;
    Lookahead lookahead;
  };

  explicit RecordSplitter(const Parts& parts);
  ~RecordSplitter();

  void feed(const Piece& piece);
  // Hands on what `feed` left for later.
  void catch_up() const;
  // Does so too, and throws if the stream ended inside a record.
  void finish() const;

 private:
  class Inflater;
  // The bytes after an AUXTRACE or TRACING_DATA record, which its size does not count.
  struct Payload {
    u64 remaining = 0, record_offset = 0;
    bool is_tracing_data = false;
    Buffer collected;
  };

  void split(Chunk& chunk, MutableBytes rest);
  static void prefetch_later_records(Bytes rest, std::size_t size);
  MutableBytes take_samples(Chunk& chunk, MutableBytes rest);
  MutableBytes take_payload(Chunk& chunk, MutableBytes rest);
  MutableBytes extend_partial(MutableBytes rest);
  std::size_t size_of_record(Bytes header, u64 offset) const;
  void take_record(Chunk& chunk, MutableBytes record);
  void take_plain_record(const Event& event, u64 offset);
  void begin_payload(const Event& event, u64 offset);
  void hand_on();

  Parts parts_;
  RecordDecoder decoder_;
  bool is_inflated_ = false;
  std::vector<Event> events_;
  Buffer partial_;
  u64 partial_offset_ = 0;
  ChunkRef joined_;  // Holds the record that straddled into the current piece.
  Payload payload_;
  std::unique_ptr<Inflater> inflater_;
};
}  // namespace pipex::pipeline
