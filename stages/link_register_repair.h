#pragma once
#include "pipeline/processes/task_lookup.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/unwind_rules.h"

namespace pipex::stages {
// Mends frame-pointer callchains where the caller is kept in a register, by the leaf's CFI. On
// powerpc the kernel always adds that register, so one entry may be stale. On arm64 it never does,
// so a leaf's caller may be missing.
class LinkRegisterRepair final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::UnwindRules& unwind_rules;
    pipeline::MemoryBudget& budget;
  };

  explicit LinkRegisterRepair(const Parts& parts) : parts_(parts), out_(parts.budget) {}
  pipeline::Contract contract() const override {
    return {.name = "the link register repair",
            .needs = pipeline::Flow::tracked,
            .gives_at_most = pipeline::Flow::tracked};
  }
  void on_batch(const pipeline::Batch& batch) override;

 private:
  // Each returns whether it changed `chain_`.
  bool drop_stale_entry(const pipeline::Event& sample);
  bool insert_leaf_caller(const pipeline::Event& sample);
  const formats::FrameRule* rule_at(const pipeline::Event& sample, u64 address,
                                    unsigned register_count);

  Parts parts_;
  pipeline::EventArena out_;
  std::vector<u64> chain_;
  Buffer record_;
};
}  // namespace pipex::stages
