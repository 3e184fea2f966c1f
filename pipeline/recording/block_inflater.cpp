#include "pipeline/recording/block_inflater.h"

#include "formats/errors.h"
#include "formats/perf/constants.h"

namespace pipex::pipeline {

BlockInflater::BlockInflater(MemoryBudget& budget, ChunkPool& pool, WorkerPool* workers,
                             u64 bytes_ahead)
    : decoder_(budget.quota(quotas::kZstdWindow)),
      filler_(pool),
      charge_(budget, Owner::input),
      ahead_(bytes_ahead >= pool.chunk_size() ? workers : nullptr, bytes_ahead / pool.chunk_size(),
             [this] { return inflate_piece(); }) {}

void BlockInflater::add(ChunkRef chunk, Bytes block) {
  {
    const std::lock_guard lock(mutex_);
    waiting_.push_back({std::move(chunk), block});
  }
  ahead_.wake();
}

std::optional<BlockInflater::Inflated> BlockInflater::inflate_piece() {
  if (!current_) {
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) return std::nullopt;
    current_ = std::move(waiting_.front());
    waiting_.pop_front();
  }
  const MutableBytes room = filler_.room();
  const std::size_t size = decoder_.decode(current_->rest, room);
  charge_.set(decoder_.memory_use());
  Inflated inflated{filler_.cut(size), current_->rest.empty() && size < room.size()};
  if (inflated.ends_block) current_.reset();
  return inflated;
}

void BlockInflater::take_block(const std::function<void(const Piece&)>& visit) {
  u64 block_size = 0;
  while (const auto inflated = ahead_.take()) {
    const Piece& piece = inflated->piece;
    visit(piece);
    block_size += piece.bytes.size();
    if (block_size > formats::limits::kInflatedBlock) {
      throw formats::DecodeError(piece.chunk->offset_of(piece.bytes.data()) + piece.bytes.size(),
                                 "one record decompresses to more than the limit of 512 MiB");
    }
    if (inflated->ends_block) return;
  }
}

}  // namespace pipex::pipeline
