#pragma once

#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// A sequence that grows without moving its items, so it never needs much more memory than is in
// use. A std::deque does so too, but in blocks so small that their index misses the cache.
template <class T>
class BlockVector {
 public:
  BlockVector() = default;
  // A copy's blocks would lack their room.
  BlockVector(BlockVector&&) noexcept = default;
  BlockVector& operator=(BlockVector&&) noexcept = default;

  T& operator[](std::size_t index) { return blocks_[index / kBlockSize][index % kBlockSize]; }
  const T& operator[](std::size_t index) const {
    return blocks_[index / kBlockSize][index % kBlockSize];
  }
  std::size_t size() const { return size_; }
  u64 memory_use() const { return blocks_.size() * kBlockSize * sizeof(T); }

  T& push_back(const T& item) {
    if (size_ == blocks_.size() * kBlockSize) [[unlikely]]
      blocks_.emplace_back().reserve(kBlockSize);
    T& added = blocks_[size_ / kBlockSize].emplace_back(item);
    ++size_;
    return added;
  }
  // Keeps the memory.
  void clear() {
    for (auto& block : blocks_) block.clear();
    size_ = 0;
  }

 private:
  static constexpr std::size_t kBlockSize = 1024;

  std::vector<std::vector<T>> blocks_;
  std::size_t size_ = 0;
};

}  // namespace pipex::pipeline
