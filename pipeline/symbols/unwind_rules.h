#pragma once

#include <mutex>

#include "formats/dwarf/unwind_step.h"
#include "pipeline/core/recent_cache.h"
#include "pipeline/processes/address_space.h"
#include "pipeline/symbols/dso_files.h"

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
    x86_clone_call,
    go_stack_switch,  // Its callers may be on another stack.
  };
  struct alignas(formats::kCacheLine) Answer {
    Answer(Code found = Code::unmapped, formats::FrameRule found_rule = {})
        : compact(formats::CompactRule::of(found_rule)), code(found), rule(std::move(found_rule)) {}

    std::optional<formats::CompactRule> compact;
    Code code;
    formats::FrameRule rule;
  };

  // Answers for one thread at a time.
  class View {
   public:
    explicit View(UnwindRules& rules);

    // The answers are good from `begin` to `end`, between which the rules do not start afresh.
    void begin();
    void end() { store_.reset(); }
    const Answer& at(const AddressSpace& maps, u64 address, unsigned register_count) {
      const Answer* const* known = recent_.find({address, maps.code_stamp()});
      return known != nullptr ? **known : find(maps, address, register_count);
    }
    // At most `size` bytes of the mapped file, which end at the address.
    Buffer code_before(const AddressSpace& maps, u64 address, u64 size);

   private:
    struct Key {
      u64 address, stamp;
    };

    const Answer& find(const AddressSpace& maps, u64 address, unsigned register_count);

    UnwindRules& rules_;
    std::shared_ptr<Store> store_;
    std::weak_ptr<Store> cached_store_;  // The one that `recent_` points into.
    RecentCache<Key, const Answer*> recent_;
    Charge charge_;
  };

  UnwindRules(MemoryBudget& budget, DsoFiles& files) : budget_(budget), files_(files) {}

  void clear();

 private:
  // Starts afresh first if the rules have outgrown their quota.
  std::shared_ptr<Store> current_store();
  const Answer& load(Store& store, const Map& map, u64 address, unsigned register_count);

  MemoryBudget& budget_;
  DsoFiles& files_;
  std::mutex store_mutex_;
  std::shared_ptr<Store> store_;
};
}  // namespace pipex::pipeline
