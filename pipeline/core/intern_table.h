#pragma once
#include <optional>
#include <type_traits>
#include <vector>

#include "pipeline/core/zeroed_array.h"

namespace pipex::pipeline {
struct NoValue {};

// Numbers distinct keys from zero, and keeps a value beside each. Items lie in blocks and the hash
// table holds only numbers, so growing never needs much more memory than is in use. A set of
// numbers from Boost would do the same with one more cache miss a probe.
template <class Key, class Value = NoValue>
class InternTable {
  static_assert(std::has_unique_object_representations_v<Key> && sizeof(Key) % 4 == 0);

 public:
  // `value` is used only for a new key.
  u32 intern(const Key& key, const Value& value = {}) {
    if (size_ >= slots_.size() / 4 * 3) [[unlikely]]
      grow();
    const u64 hash = hash_of(key);
    u32& slot = slot_for(key, hash);
    if (slot != 0) return (slot & mask_) - 1;
    if (size_ % kBlockSize == 0) blocks_.emplace_back().reserve(kBlockSize);
    blocks_.back().push_back({key, value});
    slot = tag_of(hash) | ++size_;
    return size_ - 1;
  }
  std::optional<u32> find(const Key& key) const {
    const u32 slot = size_ > 0 ? slot_for(key, hash_of(key)) : 0;
    return slot != 0 ? std::optional((slot & mask_) - 1) : std::nullopt;
  }
  bool contains(const Key& key) const { return find(key).has_value(); }

  const Key& operator[](u32 id) const { return blocks_[id / kBlockSize][id % kBlockSize].key; }
  Value& value(u32 id) { return blocks_[id / kBlockSize][id % kBlockSize].value; }
  const Value& value(u32 id) const { return blocks_[id / kBlockSize][id % kBlockSize].value; }
  u32 size() const { return size_; }
  u64 memory_use() const {
    return blocks_.size() * kBlockSize * sizeof(Item) + slots_.size() * sizeof(u32);
  }

 private:
  static constexpr u32 kBlockSize = 1024;
  struct Item {
    Key key;
    [[no_unique_address]] Value value;
  };

  static u64 hash_of(const Key& key) {
    u64 hash = 0;
    for (std::size_t at = 0; at < sizeof(Key); at += 4) {
      hash = (std::rotl(hash, 29) ^
              formats::load<u32>(reinterpret_cast<const std::byte*>(&key) + at)) *
             0x9e3779b97f4a7c15;
    }
    return hash;
  }
  std::size_t home_of(u64 hash) const { return hash >> (32 + std::countl_zero(mask_)); }
  u32 tag_of(u64 hash) const { return static_cast<u32>(hash >> 32) << std::countr_one(mask_); }

  // The key's slot, or the empty one where it belongs.
  u32& slot_for(const Key& key, u64 hash) const {
    const u32 tag = tag_of(hash);
    for (std::size_t at = home_of(hash);; at = (at + 1) & mask_) {
      u32& slot = slots_[at];
      if (slot == 0 || ((slot & ~mask_) == tag &&
                        std::memcmp(&key, &(*this)[(slot & mask_) - 1], sizeof(Key)) == 0))
        return slot;
    }
  }

  void grow() {
    constexpr u32 kLookAhead = 16;
    mask_ = std::max(2 * mask_ + 1, 1023U);
    slots_ = {};
    slots_ = ZeroedArray<u32>(std::size_t{mask_} + 1);
    for (u32 id = 0; id < size_; ++id) {
      if (id + kLookAhead < size_)
        __builtin_prefetch(&slots_[home_of(hash_of((*this)[id + kLookAhead]))]);
      const u64 hash = hash_of((*this)[id]);
      slot_for((*this)[id], hash) = tag_of(hash) | (id + 1);
    }
  }

  std::vector<std::vector<Item>> blocks_;
  // Zero if empty. Under the mask is an item's number plus one, and above it more of its hash.
  ZeroedArray<u32> slots_;
  u32 size_ = 0, mask_ = 0;
};
}  // namespace pipex::pipeline
