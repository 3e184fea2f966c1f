#pragma once
#include <map>

#include "formats/bytes.h"

namespace pipex::pipeline {
// Ranges that never overlap: a new one replaces exactly the bytes that it covers. A Range has
// `start`, `end` and `move_start_to(address)`.
template <class Range>
class IntervalMap {
 public:
  static constexpr u64 kBytesPerRange = sizeof(Range) + 56;

  // The first range that ends after `address`, and the last that does not.
  const Range* at_or_after(u64 address) const {
    const auto found = by_end_.upper_bound(address);
    return found == by_end_.end() ? nullptr : &found->second;
  }
  const Range* before(u64 address) const {
    const auto found = by_end_.upper_bound(address);
    return found == by_end_.begin() ? nullptr : &std::prev(found)->second;
  }
  const Range* find(u64 address) const {
    const Range* range = at_or_after(address);
    return range != nullptr && range->start <= address ? range : nullptr;
  }
  Range& at(u64 address) { return by_end_.upper_bound(address)->second; }

  void insert(Range range) {
    if (range.start >= range.end) return;
    erase(range.start, range.end);
    const u64 end = range.end;
    by_end_.emplace(end, std::move(range));
  }

  void erase(u64 start, u64 end) {
    for (auto at = by_end_.upper_bound(start); at != by_end_.end() && at->second.start < end;) {
      Range& old = at->second;
      if (old.start < start) by_end_.emplace_hint(at, start, old)->second.end = start;
      if (old.end > end) return old.move_start_to(end);
      at = by_end_.erase(at);
    }
  }

  std::size_t size() const { return by_end_.size(); }
  // Pairs of a range's end and the range, in order.
  auto begin() const { return by_end_.begin(); }
  auto end() const { return by_end_.end(); }

 private:
  std::map<u64, Range> by_end_;
};
}  // namespace pipex::pipeline
