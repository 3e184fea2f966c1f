#pragma once
#include <optional>

#include "pipeline/core/memory_budget.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
// An unlinked temporary file, made when it is first needed.
class ScratchFile {
 public:
  // Returns where the bytes went, or nothing if there is no room for them on disk.
  std::optional<u64> append(Bytes bytes);
  void read(u64 offset, MutableBytes target) const;
  void release(u64 offset, u64 size) const;

 private:
  UniqueFd file_;
  u64 size_ = 0;
  bool has_failed_ = false;
};

struct Storage {
  MemoryBudget& budget;
  ScratchFile& scratch;
};

// A fixed array that eviction moves to the scratch file. Reading a few items back takes one system
// call, where building the array again would take milliseconds: this is what prevents thrashing.
template <class T>
class SpillableArray {
 public:
  SpillableArray(const Storage& storage, std::vector<T> items)
      : scratch_(storage.scratch),
        size_(items.size()),
        items_(std::move(items)),
        charge_(storage.budget, Owner::dsos) {
    // The unused end of a large block was never touched, so it is not resident.
    if (vector_bytes(items_) < kMiB) items_.shrink_to_fit();
    charge_.set(size_ * sizeof(T));
  }
  SpillableArray(const SpillableArray&) = delete;
  SpillableArray& operator=(const SpillableArray&) = delete;
  ~SpillableArray() {
    if (offset_) scratch_.release(*offset_, size_ * sizeof(T));
  }

  std::size_t size() const { return size_; }

  // Up to `count` items from `first` on. The result is good until the next spill or use of `room`.
  std::span<const T> view(std::size_t first, std::size_t count, std::vector<T>& room) const {
    first = std::min(first, size_);
    count = std::min(count, size_ - first);
    if (!offset_) return std::span(items_).subspan(first, count);
    room.resize(count);
    scratch_.read(*offset_ + first * sizeof(T), std::as_writable_bytes(std::span(room)));
    return room;
  }

  // Returns whether the items have left memory.
  bool spill() {
    if (items_.empty()) return true;
    offset_ = scratch_.append(std::as_bytes(std::span(items_)));
    if (!offset_) return false;
    items_ = std::vector<T>();
    charge_.set(0);
    return true;
  }

 private:
  ScratchFile& scratch_;
  std::size_t size_;
  std::vector<T> items_;
  std::optional<u64> offset_;
  Charge charge_;
};

// The text at `offset` in an array of NUL-terminated texts.
std::string text_at(const SpillableArray<char>& texts, std::size_t offset);
}  // namespace pipex::pipeline
