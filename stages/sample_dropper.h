#pragma once
#include "pipeline/recording/counter_deltas.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/session.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Takes the records of samples that are not selected out of the stream. Counter values are running
// totals, so what a dropped sample gained is taken out of those that follow.
class SampleDropper final : public pipeline::Stage {
 public:
  explicit SampleDropper(pipeline::Session& session)
      : deltas_(session.recording), out_(session.budget) {}
  void on_batch(const pipeline::Batch& batch) override;

 private:
  pipeline::CounterDeltas deltas_;
  pipeline::EventArena out_;
  Buffer record_;
};
}  // namespace pipex::stages
