#pragma once

#include <boost/icl/split_interval_map.hpp>

#include "pipeline/symbols/address_index.h"

namespace pipex::pipeline {

// Any number of numbered ranges, where a later one covers the earlier ones. Full layers move to the
// scratch file when memory is short.
class LayeredRanges {
 public:
  explicit LayeredRanges(const Storage& storage)
      : sealed_(storage), charge_(storage.budget, Owner::dsos) {}

  // These two throw NoRoomOnDisk. Sealing makes the ranges so far compact.
  void add(u64 start, u64 end, u32 number);
  void seal();
  std::optional<u32> find(u64 address) const;
  bool empty() const { return open_.empty() && sealed_.empty(); }
  // Returns whether the ranges that are sealed have left memory.
  bool spill() { return sealed_.spill(); }

 private:
  using Range = boost::icl::right_open_interval<u64>;

  // An enricher keeps ranges whose number is zero.
  boost::icl::split_interval_map<u64, u32, boost::icl::partial_enricher, std::less,
                                 boost::icl::inplace_plus, boost::icl::inter_section, Range>
      open_;
  AddressIndex sealed_;
  Charge charge_;
};

}  // namespace pipex::pipeline
