#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <span>

#include "pipeline/core/block_vector.h"
#include "pipeline/core/hash.h"
#include "pipeline/core/zeroed_array.h"

namespace pipex::pipeline {

struct NoValue {};

// Numbers distinct keys from zero, and keeps a value beside each. Items never move and the hash
// table holds only numbers, so growing never needs much more memory than is in use. A set of
// numbers from Boost would do the same with one more cache miss a probe, and cannot prefetch.
template <PlainKey Key, class Value = NoValue>
class InternTable {
 public:
  // `value` is used only for a new key.
  u32 intern(const Key& key, const Value& value = {}) {
    if (slots_.empty()) [[unlikely]]
      grow();
    return intern(key, hash_of_key(key), value);
  }

  // The same as `intern` for each key in turn, but the cache misses overlap.
  void intern_all(std::span<const Key> keys, std::span<u32> ids) {
    if (slots_.empty()) grow();
    for_each_fetched(keys, [&](std::size_t i, u64 hash) { ids[i] = intern(keys[i], hash, {}); });
  }
  // Likewise for `find`: calls visit(index, id) for each key that is there.
  template <class Visit>
  void find_all(std::span<const Key> keys, Visit visit) const {
    if (slots_.empty()) return;
    for_each_fetched(keys, [&](std::size_t i, u64 hash) {
      if (const auto id = id_in(slot_for(keys[i], hash))) visit(i, *id);
    });
  }

  // Starts fetching what a lookup soon after will read first.
  void prefetch(const Key& key) const {
    if (!slots_.empty()) formats::prefetch(&slots_[home_of(hash_of_key(key))]);
  }

  std::optional<u32> find(const Key& key) const {
    return slots_.empty() ? std::nullopt : id_in(slot_for(key, hash_of_key(key)));
  }
  bool contains(const Key& key) const { return find(key).has_value(); }
  const Key& operator[](u32 id) const { return items_[id].key; }
  Value& value(u32 id) { return items_[id].value; }
  const Value& value(u32 id) const { return items_[id].value; }
  u32 size() const { return static_cast<u32>(items_.size()); }
  u64 memory_use() const { return items_.memory_use() + slots_.size() * sizeof(u32); }

  // Keeps the memory, unless wiping it would cost far more than the keys did.
  void clear() {
    if (size() < slots_.size() / 64) {
      *this = InternTable();
    } else if (!slots_.empty()) {
      items_.clear();
      std::fill_n(&slots_[0], slots_.size(), 0);
    }
  }

 private:
  // How many keys are prefetched at once.
  static constexpr std::size_t kGroupSize = 128;
  static constexpr u32 kFirstSlots = 1024;
  // From this many slots on, a table grows by half or a third, to waste less memory than doubling.
  static constexpr u32 kManySlots = 1 << 20;
  struct Item {
    Key key;
    [[no_unique_address]] Value value;
  };

  // The hash as a fraction of the table: the whole part is its slot, and the rest gives its tag.
  u64 scaled(u64 hash) const { return (hash >> 32) * slot_count_; }
  std::size_t home_of(u64 hash) const { return scaled(hash) >> 32; }
  u32 tag_of(u64 hash) const { return static_cast<u32>(scaled(hash)) & ~mask_; }
  std::size_t after(std::size_t at) const { return at + 1 < slot_count_ ? at + 1 : 0; }

  std::optional<u32> id_in(u32 slot) const {
    return slot != 0 ? std::optional((slot & mask_) - 1) : std::nullopt;
  }

  template <class Visit>
  void for_each_fetched(std::span<const Key> keys, Visit visit) const {
    std::array<u64, kGroupSize> hashes;  // NOLINT(*-member-init): written before it is read.
    for (std::size_t first = 0; first < keys.size(); first += kGroupSize) {
      const std::size_t count = std::min(kGroupSize, keys.size() - first);
      for (std::size_t i = 0; i < count; ++i) {
        hashes[i] = hash_of_key(keys[first + i]);
        formats::prefetch(&slots_[home_of(hashes[i])]);
      }
      for (std::size_t i = 0; i < count; ++i) prefetch_item(hashes[i]);
      for (std::size_t i = 0; i < count; ++i) visit(first + i, hashes[i]);
    }
  }

  u32 intern(const Key& key, u64 hash, const Value& value) {
    u32& slot = slot_for(key, hash);
    if (slot != 0) return (slot & mask_) - 1;
    items_.push_back({key, value});
    slot = tag_of(hash) | size();
    if (size() > slot_count_ / 4 * 3) [[unlikely]]
      grow();
    return size() - 1;
  }

  // The key's slot, or the empty one where it belongs.
  u32& slot_for(const Key& key, u64 hash) const {
    const u32 tag = tag_of(hash);
    for (std::size_t at = home_of(hash);; at = after(at)) {
      u32& slot = slots_[at];
      if (slot == 0 || ((slot & ~mask_) == tag &&
                        std::memcmp(&key, &(*this)[(slot & mask_) - 1], sizeof(Key)) == 0))
        return slot;
    }
  }

  void prefetch_item(u64 hash) const {
    const u32 tag = tag_of(hash);
    for (std::size_t at = home_of(hash); slots_[at] != 0; at = after(at)) {
      if ((slots_[at] & ~mask_) == tag) return formats::prefetch(&items_[(slots_[at] & mask_) - 1]);
    }
  }

  [[gnu::noinline]] void grow() {
    slot_count_ += slot_count_ < kManySlots ? std::max(slot_count_, kFirstSlots)
                                            : std::bit_floor(slot_count_) / 2;
    mask_ = std::bit_ceil(slot_count_) - 1;
    slots_ = {};
    slots_ = ZeroedArray<u32>(slot_count_);
    std::array<u64, kGroupSize> hashes;  // NOLINT(*-member-init): written before it is read.
    for (u32 first = 0; first < size(); first += kGroupSize) {
      const u32 count = std::min<u32>(kGroupSize, size() - first);
      for (u32 i = 0; i < count; ++i) {
        hashes[i] = hash_of_key((*this)[first + i]);
        formats::prefetch(&slots_[home_of(hashes[i])]);
      }
      for (u32 i = 0; i < count; ++i) {
        std::size_t at = home_of(hashes[i]);
        while (slots_[at] != 0) at = after(at);
        slots_[at] = tag_of(hashes[i]) | (first + i + 1);
      }
    }
  }

  BlockVector<Item> items_;
  // Zero if empty. The bits in `mask_` hold an item's ID plus one; the rest hold a tag from its
  // hash.
  ZeroedArray<u32> slots_;
  u32 slot_count_ = 0, mask_ = 0;
};

}  // namespace pipex::pipeline
