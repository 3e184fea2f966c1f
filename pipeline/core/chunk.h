#pragma once
#include <memory>
#include <mutex>
#include <vector>

#include "pipeline/core/memory_budget.h"

namespace pipex::pipeline {
// A block of input that events point into. It lives while anyone holds a reference.
class Chunk : public std::enable_shared_from_this<Chunk> {
 public:
  Chunk(MemoryBudget& budget, std::size_t size)
      : storage_(std::make_unique_for_overwrite<std::byte[]>(size + formats::kCacheLine)),
        bytes_(&storage_[-reinterpret_cast<std::uintptr_t>(storage_.get()) % formats::kCacheLine],
               size),
        charge_(budget, Owner::input, footprint()) {}

  // The bytes are aligned to a cache line.
  MutableBytes bytes() const { return bytes_; }
  u64 footprint() const { return bytes_.size() + formats::kCacheLine + sizeof(Chunk) + 32; }

  // The place in the input, or in its inflated form, of a byte of this chunk.
  u64 offset_of(const std::byte* at) const {
    return offset_ + static_cast<u64>(at - bytes_.data());
  }
  void set_offset(u64 offset) { offset_ = offset; }

 private:
  std::unique_ptr<std::byte[]> storage_;  // A vector would clear its memory.
  MutableBytes bytes_;
  u64 offset_ = 0;
  Charge charge_;
};
using ChunkRef = std::shared_ptr<Chunk>;

// Some consecutive bytes of input.
struct Piece {
  ChunkRef chunk;
  MutableBytes bytes;
};

// Recycles chunks, which spares the page faults of fresh memory. Safe from any thread; chunks may
// outlive the pool.
class ChunkPool {
 public:
  static constexpr std::size_t kDefaultChunkSize = 256 * kKiB;
  // A spare chunk that is not needed from one check to the next is freed.
  static constexpr std::size_t kReusesBetweenChecks = 256;

  explicit ChunkPool(MemoryBudget& budget, std::size_t chunk_size = kDefaultChunkSize);
  ChunkRef acquire();
  std::size_t chunk_size() const { return chunk_size_; }

 private:
  struct Shelf {
    void free_unused();

    std::mutex mutex;
    std::vector<std::unique_ptr<Chunk>> chunks;
    std::size_t capacity = 0, reuses = 0;
    std::size_t unused = 0;  // The first this many have not been taken since the last check.
  };
  MemoryBudget& budget_;
  std::size_t chunk_size_;
  std::shared_ptr<Shelf> shelf_;
};

// Fills one chunk after another with a stream of bytes, and cuts pieces from them.
class ChunkFiller {
 public:
  explicit ChunkFiller(ChunkPool& pool, u64 offset = 0) : pool_(pool), offset_(offset) {}

  // Returns at least `least` free bytes. `least` must not exceed the chunk size minus a cache line.
  MutableBytes room(std::size_t least = 4 * kKiB);
  // The first `size` bytes of that room, now filled.
  Piece cut(std::size_t size);
  u64 offset() const { return offset_; }

 private:
  ChunkPool& pool_;
  ChunkRef chunk_;
  MutableBytes room_;
  u64 offset_;
};
}  // namespace pipex::pipeline
