#include "pipeline/core/string_pool.h"

#include <algorithm>
#include <numeric>

#include "pipeline/core/memory_budget.h"

namespace pipex::pipeline {
StringId StringPool::intern(std::string_view text) {
  if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < text.size()) {
    blocks_.emplace_back().reserve(std::max<std::size_t>(text.size(), 32 * kKiB));
    block_bytes_ += blocks_.back().capacity();
  }
  text_bytes_ += text.size();
  auto& block = blocks_.back();
  block.insert(block.end(), text.begin(), text.end());
  texts_.emplace_back(block.data() + block.size() - text.size(), text.size());
  return ids_.emplace(texts_.back(), texts_.size() - 1).first->second;
}

std::vector<u32> StringPool::ranks() const {
  std::vector<StringId> order(texts_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [this](StringId id) { return texts_[id]; });
  std::vector<u32> places(order.size());
  for (u32 place = 0; place < order.size(); ++place) places[order[place]] = place;
  return places;
}

u64 StringPool::memory_use() const {
  return block_bytes_ + vector_bytes(texts_) + table_bytes(ids_);
}
}  // namespace pipex::pipeline
