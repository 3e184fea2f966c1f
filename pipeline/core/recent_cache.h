#pragma once

#include <algorithm>

#include "pipeline/core/hash.h"
#include "pipeline/core/zeroed_array.h"

namespace pipex::pipeline {

// Remembers one value in each slot: a key pushes out whatever shared its slot. It takes no memory
// until it is used. A key of zeros marks an empty slot, so it is never found.
template <PlainKey Key, class Value>
class RecentCache {
  static_assert(std::is_trivially_copyable_v<Value>);

 public:
  explicit RecentCache(u64 most_bytes)
      : shift_(std::countl_zero(std::max<u64>(most_bytes / sizeof(Slot), 2)) + 1) {}

  // Null on a miss. The value is good until the next `put`.
  const Value* find(const Key& key) {
    const Slot& slot = slot_of(key);
    return are_equal(slot.key, key) && !are_equal(key, Key{}) ? &slot.value : nullptr;
  }
  const Value& put(const Key& key, const Value& value) {
    return (slot_of(key) = {key, value}).value;
  }
  void prefetch(const Key& key) { formats::prefetch(&slot_of(key)); }
  // Reading it from end to end is far quicker than missing it slot by slot.
  void prefetch_all() const {
    if (!slots_.empty()) formats::prefetch_all(std::as_bytes(std::span(&slots_[0], slots_.size())));
  }
  void clear() { slots_ = {}; }

  u64 memory_use() const { return slots_.size() * sizeof(Slot); }

 private:
  struct Slot {
    Key key;
    Value value;
  };

  static bool are_equal(const Key& left, const Key& right) {
    return std::memcmp(&left, &right, sizeof(Key)) == 0;
  }

  [[gnu::noinline]] void allocate() { slots_ = ZeroedArray<Slot>(std::size_t{1} << (64 - shift_)); }
  Slot& slot_of(const Key& key) {
    if (slots_.empty()) [[unlikely]]
      allocate();
    return slots_[hash_of_key(key) >> shift_];
  }

  int shift_;
  ZeroedArray<Slot> slots_;
};

}  // namespace pipex::pipeline
