#pragma once
#include <type_traits>
#include <vector>

#include "pipeline/zeroed_array.h"

namespace pipex::pipeline {
struct NoValue {};

// Numbers distinct keys from zero, and keeps a value beside each. Items lie in blocks and the hash
// table holds only numbers, so growing never needs much more memory than is in use. A set of
// numbers from Boost would do the same with one more cache miss a probe, and could not prefetch.
template <class Key, class Value = NoValue>
class InternTable {
  static_assert(std::has_unique_object_representations_v<Key> && sizeof(Key) % 4 == 0);

 public:
  // `value` is used only for a new key.
  u32 intern(const Key& key, const Value& value = {}) {
    if (size_ >= slots_.size() / 4 * 3) [[unlikely]] grow();
    const u32 hash = hash_of(key);
    Slot& slot = slot_for(key, hash);
    if (slot.id_plus_one != 0) return slot.id_plus_one - 1;
    if (size_ % kBlockSize == 0) blocks_.emplace_back().reserve(kBlockSize);
    blocks_.back().push_back({key, value});
    slot = {hash, ++size_};
    return size_ - 1;
  }
  bool contains(const Key& key) const { return size_ > 0 && slot_for(key, hash_of(key)).id_plus_one != 0; }
  // Starts fetching what `intern` will read.
  void prefetch(const Key& key) const {
    if (size_ > 0) __builtin_prefetch(&slots_[hash_of(key) >> shift_]);
  }

  const Key& operator[](u32 id) const { return blocks_[id / kBlockSize][id % kBlockSize].key; }
  Value& value(u32 id) { return blocks_[id / kBlockSize][id % kBlockSize].value; }
  const Value& value(u32 id) const { return blocks_[id / kBlockSize][id % kBlockSize].value; }
  u32 size() const { return size_; }
  u64 memory_use() const { return blocks_.size() * kBlockSize * sizeof(Item) + slots_.size() * sizeof(Slot); }

 private:
  static constexpr u32 kBlockSize = 1024;
  struct Item {
    Key key;
    [[no_unique_address]] Value value;
  };
  struct Slot {
    u32 hash, id_plus_one;
  };

  static u32 hash_of(const Key& key) {
    u64 hash = 0;
    for (std::size_t at = 0; at < sizeof(Key); at += 4) {
      hash = (std::rotl(hash, 29) ^ formats::load<u32>(reinterpret_cast<const std::byte*>(&key) + at)) * 0x9e3779b97f4a7c15;
    }
    return static_cast<u32>(hash >> 32);
  }

  // The key's slot, or the empty one where it belongs.
  Slot& slot_for(const Key& key, u32 hash) const {
    for (std::size_t at = hash >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      if (slot.id_plus_one == 0 || (slot.hash == hash && std::memcmp(&key, &(*this)[slot.id_plus_one - 1], sizeof(Key)) == 0)) return slot;
    }
  }

  void grow() {
    const auto old = std::exchange(slots_, ZeroedArray<Slot>(std::max<std::size_t>(2 * slots_.size(), 512)));
    shift_ = 32 - std::countr_zero(slots_.size());
    for (std::size_t from = 0; from < old.size(); ++from) {
      if (old[from].id_plus_one == 0) continue;
      std::size_t at = old[from].hash >> shift_;
      while (slots_[at].id_plus_one != 0) at = (at + 1) & (slots_.size() - 1);
      slots_[at] = old[from];
    }
  }

  std::vector<std::vector<Item>> blocks_;
  ZeroedArray<Slot> slots_;
  u32 size_ = 0;
  int shift_ = 0;
};
}  // namespace pipex::pipeline
