#pragma once

#include <memory_resource>
#include <shared_mutex>

#include "pipeline/core/intern_table.h"
#include "pipeline/core/spinning.h"
#include "pipeline/symbols/location.h"

namespace pipex::pipeline {

// Owns locations and all that they point to, and finds them by DSO and offset. One thread at a time
// may add to it, while any number look up what has been published.
class LocationTable {
 public:
  struct Key {
    u64 serial, offset;
  };

  // `generation` tells it from the tables before it, whose numbers mean other things.
  LocationTable(MemoryBudget& budget, u64 generation);

  u64 generation() const { return generation_; }

  // Calls visit(index, location) for each key that is there. Safe from any thread.
  template <class Visit>
  void find_all(std::span<const Key> keys, Visit visit) const {
    const std::shared_lock lock(index_mutex_);
    index_.find_all(keys, [&](std::size_t at, u32 item) { visit(at, *index_.value(item)); });
  }

  // The rest is for the thread that adds. Null if it has not been published.
  const Location* find(const Key& key) const;
  void prefetch(const Key& key) const { index_.prefetch(key); }
  // The key must be new.
  const Location& add(const Key& key, const Location& location);
  // Likewise. All such keys of a function get the same location, whose offsets are zero.
  const Location& add_shared(const Key& key, const NamedFunction* function);
  void publish();

  const Name* name(std::string_view text);
  // These return the slot of a module or function, which is null until the caller fills it.
  const Module*& module_slot(u64 serial) { return modules_[serial]; }
  const NamedFunction*& function_slot(const Key& key) {
    return functions_.value(functions_.intern(key));
  }
  u32 module_count() const { return static_cast<u32>(modules_.size()); }
  // A small number for a pair of serials.
  u32 number_of_pair(u64 first, u64 second) { return pairs_.intern({first, second}); }

  // Copies that last as long as the table.
  template <class T>
  const T* keep(const T& item) {
    return keep_all(std::span(&item, 1)).data();
  }
  template <class T>
  std::span<const T> keep_all(std::span<const T> items) {
    static_assert(std::is_trivially_destructible_v<T>);
    T* copies = static_cast<T*>(storage_.allocate(items.size_bytes(), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), copies);
    stored_bytes_ += items.size_bytes();
    return {copies, items.size()};
  }

  u64 memory_use() const;

 private:
  const Location* keep_numbered(Location location);

  u64 generation_;
  u32 next_number_ = kTruncated.number + 1;
  std::pmr::monotonic_buffer_resource storage_;
  u64 stored_bytes_ = 0;
  boost::unordered_flat_map<std::string_view, const Name*, std::hash<std::string_view>> names_;
  boost::unordered_flat_map<u64, const Module*> modules_;
  InternTable<Key, const NamedFunction*> functions_;
  boost::unordered_flat_map<const NamedFunction*, const Location*> shared_;
  InternTable<Key> pairs_;
  std::vector<std::pair<Key, const Location*>> unpublished_;
  Charge charge_;

  alignas(formats::kCacheLine) mutable SpinningMutex<std::shared_mutex> index_mutex_;
  InternTable<Key, const Location*> index_;
};

}  // namespace pipex::pipeline
