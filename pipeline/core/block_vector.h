#pragma once

#include <type_traits>
#include <vector>

#include "pipeline/core/zeroed_array.h"

namespace pipex::pipeline {

// A sequence that grows without moving its items, so it never needs much more memory than is in
// use. A std::deque does so too, but in blocks so small that their index misses the cache.
template <class T>
class BlockVector {
 public:
  T& operator[](std::size_t index) { return blocks_[index / kBlockSize][index % kBlockSize]; }
  const T& operator[](std::size_t index) const {
    return blocks_[index / kBlockSize][index % kBlockSize];
  }
  std::size_t size() const { return size_; }
  u64 memory_use() const { return blocks_.size() * kBlockBytes; }

  T& push_back(const T& item) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignof(std::max_align_t));
    if (size_ == blocks_.size() * kBlockSize) [[unlikely]]
      add_block();
    return *new (&(*this)[size_++]) T(item);
  }
  // Keeps the memory.
  void clear() { size_ = 0; }

 private:
  static constexpr std::size_t kBlockSize = 1024, kBlockBytes = kBlockSize * sizeof(T);
  // Once the vector is this large, new blocks come from huge pages. The unused end of the last page
  // is then small in comparison.
  static constexpr u64 kLarge = 2 * kHugePageSize;

  [[gnu::noinline]] void add_block() {
    if (room_.size() < kBlockSize) {
      const ZeroedBytes& bytes =
          storage_.emplace_back(memory_use() >= kLarge ? kHugePageSize : kBlockBytes);
      room_ = {static_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
    }
    blocks_.push_back(room_.data());
    room_ = room_.subspan(kBlockSize);
  }

  std::vector<ZeroedBytes> storage_;
  std::span<T> room_;  // The unused part of storage_.back().
  std::vector<T*> blocks_;
  std::size_t size_ = 0;
};

}  // namespace pipex::pipeline
