#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string_view>

#include "pipeline/core/hash.h"
#include "pipeline/core/memory_budget.h"

namespace pipex::pipeline {

// A map from strings to values that stores only a 64-bit hash of each string.
template <class Value>
class StringHashMap {
 public:
  explicit StringHashMap(MemoryBudget& budget) : charge_(budget, Owner::processes) {}

  // A value starts empty. The reference is good until the next call.
  Value& operator()(std::string_view text, u64 more = 0) {
    Value& value = values_[hash_step(std::hash<std::string_view>()(text), more)];
    charge_.set(table_bytes(values_) * 3 / 2);  // It is copied when it grows.
    return value;
  }
  bool empty() const { return values_.empty(); }

 private:
  boost::unordered_flat_map<u64, Value> values_;
  Charge charge_;
};

}  // namespace pipex::pipeline
