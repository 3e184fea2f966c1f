#pragma once
#include <memory>
#include <vector>

#include "pipeline/core/interval_map.h"
#include "pipeline/core/memory_budget.h"
#include "pipeline/core/zeroed_array.h"

namespace pipex::pipeline {
struct Dso;

struct Map {
  u64 start = 0, end = 0;
  u64 file_offset = 0;  // For the kernel's maps it equals `start`, so their offsets are addresses.
  std::shared_ptr<Dso> dso;
  u32 protection = 0, flags = 0;
  bool announced = false;  // The reader of our output knows this map.

  u64 offset_of(u64 address) const { return address - start + file_offset; }
  void move_start_to(u64 address) {
    file_offset = offset_of(address);
    start = address;
  }
};

// What all the address spaces of a session draw on.
struct MapLedger {
  MemoryBudget& budget;
  u32 last_stamp = 0;
};

// The maps of a process or of a kernel. Copies share them until one copy changes.
class AddressSpace {
 public:
  explicit AddressSpace(MapLedger& ledger) : ledger_(&ledger) {}

  const Map* find(u64 address) const { return shared_ ? shared_->maps.find(address) : nullptr; }
  const Map* at_or_after(u64 address) const {
    return shared_ ? shared_->maps.at_or_after(address) : nullptr;
  }
  const Map* before(u64 address) const { return shared_ ? shared_->maps.before(address) : nullptr; }
  // A quick test that most stray addresses fail.
  bool may_hold(u64 address) const { return address >= lowest_ && address < highest_; }
  std::size_t size() const { return shared_ ? shared_->maps.size() : 0; }
  // Spaces with one stamp have the same maps, so a stamp and an address can key a cache.
  u32 stamp() const { return stamp_; }

  void insert(Map map);
  void erase(u64 start, u64 end);
  void clear();
  void mark_announced(u64 address);

 private:
  struct Shared {
    IntervalMap<Map> maps;
    Charge charge;
  };
  IntervalMap<Map>& maps_to_change();
  void adopt_if_remapped_code(u64 address);
  void recharge();

  MapLedger* ledger_;
  std::shared_ptr<Shared> shared_;
  u32 stamp_ = 0;
  u64 lowest_ = ~u64{0}, highest_ = 0;
};

// Remembers what recent addresses came to. A new stamp makes old entries unreachable.
class AddressCache {
 public:
  struct Entry {
    u64 address = 0;
    u32 stamp = 0;
    u32 value = 0;  // Zero is also what an empty space gives.
  };

  // Takes `most_bytes`, or less under a small budget.
  AddressCache(MemoryBudget& budget, u64 most_bytes)
      : shift_(std::countl_zero(std::min(most_bytes, budget.share(Owner::caches) / 8) /
                                sizeof(Entry)) +
               1),
        charge_(budget, Owner::caches) {}

  Entry& entry(u32 stamp, u64 address) {
    if (entries_.empty()) [[unlikely]]
      allocate();
    return entries_[((address + (u64{stamp} << 24)) * 0x9e3779b97f4a7c15) >> shift_];
  }
  void clear() {
    entries_ = {};
    charge_.set(0);
  }

 private:
  void allocate();

  int shift_;
  ZeroedArray<Entry> entries_;
  Charge charge_;
};
}  // namespace pipex::pipeline
