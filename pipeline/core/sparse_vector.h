#pragma once

#include <bit>
#include <optional>

#include "pipeline/core/block_vector.h"

namespace pipex::pipeline {

// Items at some indexes. An index with no item takes two bits.
template <class T>
class SparseVector {
 public:
  // Each index must be higher than the last.
  void add(std::size_t index, const T& item) {
    groups_.resize(index / kGroupSize + 1, {.first = items_.size()});
    groups_.back().present |= bit_of(index);
    items_.push_back(item);
  }
  std::optional<T> get(std::size_t index) const {
    const Group group = index / kGroupSize < groups_.size() ? groups_[index / kGroupSize] : Group();
    if ((group.present & bit_of(index)) == 0) return std::nullopt;
    return items_[group.first + std::popcount(group.present & (bit_of(index) - 1))];
  }
  u64 memory_use() const { return items_.memory_use() + groups_.capacity() * sizeof(Group); }

 private:
  static constexpr std::size_t kGroupSize = 64;
  struct Group {
    u64 present = 0;
    std::size_t first = 0;  // In `items_`.
  };

  static u64 bit_of(std::size_t index) { return u64{1} << index % kGroupSize; }

  std::vector<Group> groups_;
  BlockVector<T> items_;
};

}  // namespace pipex::pipeline
