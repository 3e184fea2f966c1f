#pragma once

#include <algorithm>
#include <memory>

#include "pipeline/io/spillable.h"

namespace pipex::pipeline {

// A sequence of any length, whose full blocks move to the scratch file when memory is short.
template <class T>
class PagedArray {
 public:
  explicit PagedArray(const Storage& storage)
      : storage_(storage), charge_(storage.budget, Owner::dsos) {}

  u64 size() const { return sealed_ + open_.size(); }
  // The items stay in one block. Returns the index of the first. Throws NoRoomOnDisk.
  u64 append(std::span<const T> items) {
    if (open_.size() * sizeof(T) >= kBlockBytes) {
      seal();
      storage_.keep_to_budget(resident_bytes_, [this] { return spill(); });
    }
    open_.insert(open_.end(), items.begin(), items.end());
    charge_.set(vector_bytes(open_));
    return size() - items.size();
  }
  u64 push_back(const T& item) { return append({&item, 1}); }

  // Up to `count` items, but not past the end of their block. The span is valid until the next call
  // to the budget, which may spill the block.
  std::span<const T> view(u64 first, std::size_t count, std::vector<T>& room) const {
    if (first >= sealed_) {
      const auto rest = std::span(open_).subspan(first - sealed_);
      return rest.first(std::min(count, rest.size()));
    }
    const auto block = std::ranges::upper_bound(starts_, first) - starts_.begin() - 1;
    return blocks_[block]->view(first - starts_[block], count, room);
  }
  T operator[](u64 index) const {
    std::vector<T> room;
    return view(index, 1, room)[0];
  }

  // Returns whether the items have left memory.
  bool spill() {
    seal();
    for (; spilled_blocks_ < blocks_.size(); ++spilled_blocks_) {
      if (!blocks_[spilled_blocks_]->spill()) return false;
    }
    resident_bytes_ = 0;
    return true;
  }

 private:
  static constexpr std::size_t kBlockBytes = 240 * kKiB;

  void seal() {
    if (open_.empty()) return;
    starts_.push_back(sealed_);
    sealed_ += open_.size();
    resident_bytes_ += open_.size() * sizeof(T);
    charge_.set(0);
    blocks_.push_back(std::make_unique<SpillableArray<T>>(storage_, std::move(open_)));
    open_ = std::vector<T>();
  }

  Storage storage_;
  std::vector<std::unique_ptr<SpillableArray<T>>> blocks_;
  std::vector<u64> starts_;
  std::vector<T> open_;
  u64 sealed_ = 0, resident_bytes_ = 0;
  std::size_t spilled_blocks_ = 0;
  Charge charge_;
};

// Appends a text with a NUL, and returns where it is for `text_at`.
inline u64 append_text(PagedArray<char>& texts, const std::string& text) {
  return texts.append({text.c_str(), text.size() + 1});
}

}  // namespace pipex::pipeline
