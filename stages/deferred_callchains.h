#pragma once
#include <map>

#include "pipeline/recording/event_arena.h"
#include "pipeline/recording/recording.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Newer kernels send the user part of a callchain later, in a record of its own. This holds such
// samples, and lets them go with their frames joined when that record comes; or without, when their
// thread exits, the input ends, or too many wait.
class DeferredCallchains final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::MemoryBudget& budget;
  };

  explicit DeferredCallchains(const Parts& parts);
  pipeline::Contract contract() const override {
    return {.name = "joining deferred callchains", .gives_at_most = pipeline::Flow::records};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_end() override;

 private:
  struct Held {
    pipeline::Event event;
    Buffer record;
  };
  bool is_deferred(const pipeline::Event& sample) const;
  void take(const pipeline::Event& event);
  void release(i32 tid, const formats::DeferredCallchainRecord& user_part);
  void release_all();

  Parts parts_;
  std::map<i32, std::vector<Held>> held_;  // By tid.
  pipeline::EventArena out_;
  pipeline::Charge charge_;
};
}  // namespace pipex::stages
