#pragma once
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>

#include "pipeline/core/memory_budget.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
// An unlinked temporary file, made when it is first needed. It is safe from any thread.
class ScratchFile {
 public:
  // Returns where the bytes went, or nothing if there is no room for them on disk.
  std::optional<u64> append(Bytes bytes);
  // Sets room aside, for `write` to fill. These two return nothing, or false, if there is none.
  std::optional<u64> reserve(u64 size);
  bool write(u64 offset, Bytes bytes);
  // Why there is no room.
  std::string problem() const;
  void read(u64 offset, MutableBytes target) const;
  void release(u64 offset, u64 size) const;

 private:
  mutable std::mutex mutex_;
  UniqueFd file_;
  u64 size_ = 0;
  std::string problem_;
};

// Thrown when a table fits neither in memory nor on disk. The caller that knows which table it is
// catches this and calls `refuse`, which throws the error for the user.
struct NoRoomOnDisk : std::runtime_error {
  using std::runtime_error::runtime_error;
  // `bytes` is the most that the table can take.
  [[noreturn]] void refuse(const std::string& what, u64 bytes, const MemoryBudget& budget) const;
};

struct Storage {
  MemoryBudget& budget;
  ScratchFile& scratch;

  // For a table that is being built, and now has `bytes` in memory. If memory is short, it calls
  // `spill`, and throws NoRoomOnDisk if that fails for a large table.
  void keep_to_budget(u64 bytes, const std::function<bool()>& spill) const;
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

// The text at `offset` in a SpillableArray or PagedArray of NUL-terminated texts.
template <class Texts>
std::string text_at(const Texts& texts, u64 offset) {
  std::vector<char> room;
  for (std::size_t length = 256;; length *= 16) {
    const auto text = formats::text_until_nul(std::as_bytes(texts.view(offset, length, room)));
    if (text.size() < length) return std::string(text);
  }
}
}  // namespace pipex::pipeline
