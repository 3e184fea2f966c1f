#pragma once
#include "pipeline/processes/counter_deltas.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/recording/recording.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Takes the records of samples that are not selected out of the stream. Counter values are running
// totals, so what a dropped sample gained is taken out of those that follow.
class SampleDropper final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::MemoryBudget& budget;
  };

  explicit SampleDropper(const Parts& parts)
      : deltas_(parts.recording, parts.tasks.host(), parts.budget), out_(parts.budget) {}
  pipeline::Contract contract() const override {
    return {.name = "the sample dropper",
            .needs = pipeline::Flow::resolved,
            .gives_at_most = pipeline::Flow::tracked};
  }
  void on_batch(const pipeline::Batch& batch) override;

 private:
  pipeline::CounterDeltas deltas_;
  pipeline::EventArena out_;
  Buffer record_;
};
}  // namespace pipex::stages
