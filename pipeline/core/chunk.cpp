#include "pipeline/core/chunk.h"

#include <algorithm>

namespace pipex::pipeline {
ChunkPool::ChunkPool(MemoryBudget& budget, std::size_t chunk_size)
    : budget_(budget), chunk_size_(chunk_size), shelf_(std::make_shared<Shelf>()) {
  shelf_->capacity = budget.quota(quotas::kSpareChunks) / chunk_size;
  shelf_->chunks.reserve(shelf_->capacity);
}

// A queue that grew during a stall would otherwise leave its chunks here for the rest of the run.
void ChunkPool::Shelf::free_unused() {
  unused = std::min(unused, chunks.size());
  if (++reuses % kReusesBetweenChecks != 0) return;
  chunks.erase(chunks.begin(), chunks.begin() + static_cast<std::ptrdiff_t>(unused));
  unused = chunks.size();
}

ChunkRef ChunkPool::acquire() {
  std::unique_ptr<Chunk> chunk;
  if (const std::lock_guard lock(shelf_->mutex); !shelf_->chunks.empty()) {
    chunk = std::move(shelf_->chunks.back());
    shelf_->chunks.pop_back();
    shelf_->free_unused();
  }
  if (!chunk) chunk = std::make_unique<Chunk>(budget_, chunk_size_);
  // A pooled chunk keeps its last control block, and so this deleter, alive. A strong reference to
  // the shelf would form a cycle.
  return {chunk.release(), [home = std::weak_ptr(shelf_)](Chunk* released) {
            std::unique_ptr<Chunk> owned(released);
            const auto shelf = home.lock();
            if (!shelf) return;
            const std::lock_guard lock(shelf->mutex);
            if (shelf->chunks.size() < shelf->capacity) shelf->chunks.push_back(std::move(owned));
          }};
}

MutableBytes ChunkFiller::room(std::size_t least) {
  if (room_.size() < least) {
    // On some CPUs the kernel copies four times as fast if source and target are aligned alike.
    const u64 skipped = offset_ % formats::kCacheLine;
    chunk_ = pool_.acquire();
    chunk_->set_offset(offset_ - skipped);
    room_ = chunk_->bytes().subspan(skipped);
  }
  return room_;
}

Piece ChunkFiller::cut(std::size_t size) {
  offset_ += size;
  const MutableBytes filled = room_.first(size);
  room_ = room_.subspan(size);
  return {chunk_, filled};
}
}  // namespace pipex::pipeline
