#pragma once

#include "pipeline/core/hash.h"
#include "pipeline/core/memory_budget.h"
#include "pipeline/core/zeroed_array.h"

namespace pipex::pipeline {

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
      : shift_(std::countl_zero(std::min(most_bytes, budget.quota(quotas::kAddressCache)) /
                                sizeof(Entry)) +
               1),
        charge_(budget, Owner::caches) {}

  Entry& entry(u32 stamp, u64 address) {
    if (entries_.empty()) [[unlikely]]
      allocate();
    // Shifted, or the next stamp with the address before would share the entry.
    return entries_[((address + (u64{stamp} << 24)) * kHashMultiplier) >> shift_];
  }
  void clear() {
    entries_ = {};
    charge_.set(0);
  }

 private:
  void allocate() {
    entries_ = ZeroedArray<Entry>(std::size_t{1} << (64 - shift_));
    charge_.set(entries_.size() * sizeof(Entry));
  }

  int shift_;
  ZeroedArray<Entry> entries_;
  Charge charge_;
};

}  // namespace pipex::pipeline
