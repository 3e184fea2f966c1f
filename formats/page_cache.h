#pragma once

#include <algorithm>
#include <memory>

#include "formats/random_access.h"

namespace pipex::formats {

// Holds some recently read pages of any number of files.
class PageCache {
 public:
  static constexpr u64 kPageSize = 8 * kKiB;

  explicit PageCache(u64 most_bytes) : slot_count_(std::max<u64>(most_bytes / kPageSize, 1)) {}
  // The last page of a file is short.
  std::shared_ptr<const Buffer> page(const std::shared_ptr<RandomAccess>& source, u64 number);
  // Throws UnusableFile unless the whole range is there.
  void read(const std::shared_ptr<RandomAccess>& source, u64 offset, MutableBytes target);
  u64 memory_use() const { return held_bytes_; }
  void clear();

 private:
  struct Slot {
    std::weak_ptr<RandomAccess> source;  // The cache must not keep a file open.
    u64 number = 0;
    std::shared_ptr<Buffer> bytes;
  };

  std::size_t slot_count_;
  std::vector<Slot> slots_;
  u64 held_bytes_ = 0;
};

}  // namespace pipex::formats
