#pragma once
#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/processes/address_space.h"
#include "pipeline/symbols/dso_reader.h"

namespace pipex::pipeline {
// Compiles the rule of each (DSO, offset) once, so that libdw is called only on a miss.
class UnwindRules {
 public:
  enum class Code : u8 {
    unmapped,
    with_rule,
    without_rule,
    without_file,
    plt_stub,  // With no rule, as some linkers leave them.
    arm64_signal_return,
  };
  struct Answer {
    Code code = Code::unmapped;
    formats::FrameRule rule;
  };

  UnwindRules(MemoryBudget& budget, DsoReader& reader);

  // The answer is good until the next call.
  const Answer& at(const AddressSpace& maps, u64 address, unsigned register_count) {
    const auto& entry = recent_.entry(maps.stamp(), address);
    return answers_[entry.address == address && entry.stamp == maps.stamp()
                        ? entry.value
                        : find(maps, address, register_count)];
  }
  void clear();

 private:
  u32 find(const AddressSpace& maps, u64 address, unsigned register_count);
  u32 compile(Dso& dso, u64 offset, unsigned register_count);

  MemoryBudget& budget_;
  DsoReader& reader_;
  AddressCache recent_;
  std::vector<Answer> answers_;
  boost::unordered_flat_map<std::pair<u64, u64>, u32> by_place_;
  // Most functions have one of a few simple rules, which are kept once.
  boost::unordered_flat_map<std::vector<i64>, u32> by_shape_;
  u64 rule_bytes_ = 0;
  Charge charge_;
};
}  // namespace pipex::pipeline
