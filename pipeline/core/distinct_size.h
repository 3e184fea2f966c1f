#pragma once

#include <limits>
#include <map>
#include <string_view>

#include "formats/bytes.h"

namespace pipex::pipeline {

// Estimates the total size of the distinct names added, to within about 10%, in constant memory. It
// keeps the sizes of the names with the smallest hashes, which are an unbiased sample.
class DistinctSize {
 public:
  void add(std::string_view name, u64 bytes) {
    sizes_.emplace(std::hash<std::string_view>()(name), bytes);
    if (sizes_.size() > kSampleSize) sizes_.erase(std::prev(sizes_.end()));
  }
  void merge(const DistinctSize& other) {
    sizes_.insert(other.sizes_.begin(), other.sizes_.end());
    while (sizes_.size() > kSampleSize) sizes_.erase(std::prev(sizes_.end()));
  }

  bool empty() const { return sizes_.empty(); }
  u64 bytes() const {
    double sum = 0;
    for (const auto& [hash, size] : sizes_) sum += static_cast<double>(size);
    if (sizes_.size() == kSampleSize)
      sum *= static_cast<double>(std::numeric_limits<std::size_t>::max()) /
             static_cast<double>(sizes_.rbegin()->first);
    return static_cast<u64>(sum);
  }

 private:
  static constexpr std::size_t kSampleSize = 1024;

  std::map<std::size_t, u64> sizes_;
};

}  // namespace pipex::pipeline
