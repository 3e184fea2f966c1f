#pragma once
#include <boost/unordered/unordered_flat_set.hpp>
#include <memory>
#include <type_traits>
#include <vector>

#include "pipeline/memory_budget.h"

namespace pipex::pipeline {
struct NoValue {};

// Numbers distinct keys from zero, and keeps a value beside each. Items lie in blocks and the hash
// table holds only numbers, so growing never needs much more memory than is in use.
template <class Key, class Value = NoValue>
class InternTable {
  static_assert(std::has_unique_object_representations_v<Key> && sizeof(Key) % 4 == 0);

 public:
  InternTable() : items_(std::make_unique<Items>()), ids_(0, Hash{items_.get()}, Equal{items_.get()}) {}

  // `value` is used only for a new key.
  u32 intern(const Key& key, const Value& value = {}) {
    if (const auto known = ids_.find(key); known != ids_.end()) return known->index;
    const u32 id = size();
    if (id % kBlockSize == 0) items_->blocks.emplace_back().reserve(kBlockSize);
    items_->blocks.back().push_back({key, value});
    ids_.insert(Id{id});
    return id;
  }
  bool contains(const Key& key) const { return ids_.find(key) != ids_.end(); }

  const Key& operator[](u32 id) const { return items_->at(id).key; }
  Value& value(u32 id) { return items_->at(id).value; }
  const Value& value(u32 id) const { return items_->at(id).value; }
  u32 size() const { return static_cast<u32>(ids_.size()); }
  u64 memory_use() const { return items_->blocks.size() * kBlockSize * sizeof(Item) + table_bytes(ids_); }

 private:
  static constexpr u32 kBlockSize = 1024;
  struct Item {
    Key key;
    [[no_unique_address]] Value value;
  };
  struct Items {
    std::vector<std::vector<Item>> blocks;
    Item& at(u32 id) { return blocks[id / kBlockSize][id % kBlockSize]; }
  };
  struct Id {
    u32 index;
  };
  struct Hash {
    using is_transparent = void;
    Items* items;

    std::size_t operator()(Id id) const { return (*this)(items->at(id.index).key); }
    std::size_t operator()(const Key& key) const {
      u64 hash = 0;
      for (std::size_t at = 0; at < sizeof(Key); at += 8) {
        u64 word = 0;
        std::memcpy(&word, reinterpret_cast<const std::byte*>(&key) + at, std::min<std::size_t>(8, sizeof(Key) - at));
        hash = (std::rotl(hash, 29) ^ word) * 0x9e3779b97f4a7c15;
      }
      return hash;
    }
  };
  struct Equal {
    using is_transparent = void;
    Items* items;

    bool operator()(Id left, Id right) const { return left.index == right.index; }
    bool operator()(const Key& key, Id id) const { return std::memcmp(&key, &items->at(id.index).key, sizeof(Key)) == 0; }
  };

  std::unique_ptr<Items> items_;
  boost::unordered_flat_set<Id, Hash, Equal> ids_;
};
}  // namespace pipex::pipeline
