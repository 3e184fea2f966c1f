#pragma once
#include "pipeline/recording/event_arena.h"
#include "pipeline/session.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Mends frame-pointer callchains where the caller is kept in a register, by the leaf's CFI. On
// powerpc the kernel always adds that register, so one entry may be stale. On arm64 it never does,
// so a leaf's caller may be missing.
class LinkRegisterRepair final : public pipeline::Stage {
 public:
  explicit LinkRegisterRepair(pipeline::Session& session)
      : session_(session), out_(session.budget) {}
  void on_batch(const pipeline::Batch& batch) override;

 private:
  // Each returns whether it changed `chain_`.
  bool drop_stale_entry(const pipeline::Event& sample);
  bool insert_leaf_caller(const pipeline::Event& sample);
  const formats::FrameRule* rule_at(const pipeline::Event& sample, u64 address,
                                    unsigned register_count);

  pipeline::Session& session_;
  pipeline::EventArena out_;
  std::vector<u64> chain_;
  Buffer record_;
};
}  // namespace pipex::stages
