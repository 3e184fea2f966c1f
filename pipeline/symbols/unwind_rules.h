#pragma once
#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/core/recent_cache.h"
#include "pipeline/processes/address_space.h"
#include "pipeline/symbols/dso_reader.h"

namespace pipex::pipeline {
// Compiles the rule of each (DSO, offset) once, so that libdw is called only on a miss.
class UnwindRules {
  class Store;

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

  // Answers for one thread, from the rules that are known and the tables that are open.
  class View {
   public:
    View(MemoryBudget& budget, u64 cache_bytes);
    // Called on the chain's thread, before the view is handed to another.
    void follow(const UnwindRules& rules);
    void prefetch() const { recent_.prefetch_all(); }
    // False once the rules have started afresh.
    bool follows(const UnwindRules& rules) const { return store_ == rules.store_; }
    // Null if only UnwindRules::at can tell. The answer is good until the next `follow`.
    const Answer* at(const AddressSpace& maps, u64 address, unsigned register_count) {
      const Answer* const* known = recent_.find({address, maps.code_stamp()});
      return known != nullptr ? *known : find(maps, address, register_count);
    }

   private:
    struct Key {
      u64 address, stamp;
    };
    const Answer* find(const AddressSpace& maps, u64 address, unsigned register_count);

    std::shared_ptr<Store> store_;
    RecentCache<Key, const Answer*> recent_;
    Charge charge_;
  };

  UnwindRules(MemoryBudget& budget, DsoReader& reader);

  // For the chain's thread. The answer is good until the next call.
  const Answer& at(const AddressSpace& maps, u64 address, unsigned register_count) {
    const Answer* answer = view_.at(maps, address, register_count);
    return answer != nullptr ? *answer : load(*maps.find(address), address, register_count);
  }
  // Starts afresh if the rules have outgrown their quota. Views keep the old ones until they
  // follow.
  void keep_to_budget();
  void clear();

 private:
  const Answer& load(const Map& map, u64 address, unsigned register_count);
  Answer compile(Dso& dso, u64 offset, unsigned register_count);

  MemoryBudget& budget_;
  DsoReader& reader_;
  std::shared_ptr<Store> store_;
  View view_;
};
}  // namespace pipex::pipeline
