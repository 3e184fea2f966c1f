#pragma once
#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "pipeline/core/hash.h"

namespace pipex::pipeline {
using StringId = u32;  // Zero is the empty string.

// Keeps one copy of each text. Views stay good for as long as the pool lives.
class StringPool {
 public:
  StringPool() { intern(""); }

  StringId intern(std::string_view text);
  std::optional<StringId> find(std::string_view text) const {
    const auto known = ids_.find(text);
    return known != ids_.end() ? std::optional(known->second) : std::nullopt;
  }
  std::string_view operator[](StringId id) const { return texts_[id]; }
  std::size_t size() const { return texts_.size(); }
  u64 memory_use() const;
  u64 text_bytes() const { return text_bytes_; }
  u64 mean_size() const { return text_bytes_ / texts_.size(); }
  // For each text, its place in the sorted order.
  std::vector<u32> ranks() const;

 private:
  std::vector<std::vector<char>> blocks_;
  u64 block_bytes_ = 0, text_bytes_ = 0;
  std::vector<std::string_view> texts_;
  boost::unordered_flat_map<std::string_view, StringId, TextHash> ids_;
};
}  // namespace pipex::pipeline
