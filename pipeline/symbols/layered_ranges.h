#pragma once

#include "pipeline/core/interval_map.h"
#include "pipeline/symbols/address_index.h"

namespace pipex::pipeline {

// Numbered ranges in memory, where a later one covers the earlier ones.
class RangeLayer {
 public:
  void add(u64 start, u64 end, u32 number);
  std::optional<u32> find(u64 address) const;
  std::size_t size() const { return ranges_.size(); }
  u64 memory_use() const { return size() * IntervalMap<Range>::kBytesPerRange; }
  // What is left of them: sorted and disjoint.
  std::vector<AddressEntry> entries() const;

 private:
  struct Range {
    u64 start, end;
    u32 number;
    void move_start_to(u64 address) { start = address; }
  };

  IntervalMap<Range> ranges_;
};

// The same for any number of ranges: full layers move to the scratch file when memory is short.
class LayeredRanges {
 public:
  explicit LayeredRanges(const Storage& storage)
      : sealed_(storage), charge_(storage.budget, Owner::dsos) {}

  // These two throw NoRoomOnDisk. Sealing makes the ranges so far compact.
  void add(u64 start, u64 end, u32 number);
  void seal();
  std::optional<u32> find(u64 address) const;
  bool empty() const { return open_.size() == 0 && sealed_.empty(); }
  // Returns whether the ranges that are sealed have left memory.
  bool spill() { return sealed_.spill(); }

 private:
  RangeLayer open_;
  AddressIndex sealed_;
  Charge charge_;
};

}  // namespace pipex::pipeline
