#pragma once

#include <deque>
#include <mutex>

#include "formats/compression/zstd_stream.h"
#include "pipeline/core/chunk.h"
#include "pipeline/io/work_ahead.h"

namespace pipex::pipeline {

// Inflates the blocks of one zstd stream, on a worker if one is free.
class BlockInflater {
 public:
  BlockInflater(MemoryBudget& budget, ChunkPool& pool, WorkerPool* workers, u64 bytes_ahead);

  // `chunk` holds the block.
  void add(ChunkRef chunk, Bytes block);
  // Calls `visit` with each piece of the oldest block that is left. Throws what ZstdDecoder does,
  // and DecodeError for a block over the limit.
  void take_block(const std::function<void(const Piece&)>& visit);

 private:
  struct Block {
    ChunkRef chunk;
    Bytes rest;
  };
  struct Inflated {
    Piece piece;
    bool ends_block = false;
  };
  std::optional<Inflated> inflate_piece();

  std::mutex mutex_;
  std::deque<Block> waiting_;

  // These belong to whoever is inflating.
  std::optional<Block> current_;
  formats::ZstdDecoder decoder_;
  ChunkFiller filler_;
  Charge charge_;

  WorkAhead<Inflated> ahead_;
};

}  // namespace pipex::pipeline
