#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "pipeline/core/zeroed_array.h"

namespace pipex::pipeline {

// A sequence that grows without moving its items, so it never needs much more memory than is in
// use. Once it is large, it grows by huge pages.
template <class T>
class BlockVector {
 public:
  BlockVector() = default;
  BlockVector(BlockVector&& other) noexcept { swap(other); }
  BlockVector& operator=(BlockVector&& other) noexcept {
    BlockVector(std::move(other)).swap(*this);
    return *this;
  }
  ~BlockVector() { clear(); }

  T& operator[](std::size_t index) { return blocks_[index / kBlockSize][index % kBlockSize]; }
  const T& operator[](std::size_t index) const {
    return blocks_[index / kBlockSize][index % kBlockSize];
  }
  std::size_t size() const { return size_; }
  u64 memory_use() const { return blocks_.size() * kBlockBytes; }

  T& push_back(const T& item) {
    if (size_ == blocks_.size() * kBlockSize) [[unlikely]]
      add_blocks();
    T& added = *std::construct_at(&(*this)[size_], item);
    ++size_;
    return added;
  }
  // Keeps the memory.
  void clear() {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (std::size_t index = 0; index < size_; ++index) std::destroy_at(&(*this)[index]);
    }
    size_ = 0;
  }

 private:
  static constexpr std::size_t kBlockSize = 1024, kBlockBytes = kBlockSize * sizeof(T);
  static constexpr std::size_t kHugePage = 2 * kMiB;
  struct Deallocate {
    void operator()(T* block) const { std::allocator<T>().deallocate(block, kBlockSize); }
  };

  void add_blocks() {
    if (memory_use() < kHugePage || kBlockBytes > kHugePage) {
      std::unique_ptr<T, Deallocate> block(std::allocator<T>().allocate(kBlockSize));
      return blocks_.push_back(small_blocks_.emplace_back(std::move(block)).get());
    }
    const auto& page = huge_pages_.emplace_back(kHugePage);
    for (std::size_t at = 0; at + kBlockBytes <= kHugePage; at += kBlockBytes)
      blocks_.push_back(reinterpret_cast<T*>(&page[at]));
  }
  void swap(BlockVector& other) noexcept {
    blocks_.swap(other.blocks_);
    small_blocks_.swap(other.small_blocks_);
    huge_pages_.swap(other.huge_pages_);
    std::swap(size_, other.size_);
  }

  std::vector<T*> blocks_;
  std::vector<std::unique_ptr<T, Deallocate>> small_blocks_;
  std::vector<ZeroedArray<std::byte>> huge_pages_;
  std::size_t size_ = 0;
};

}  // namespace pipex::pipeline
