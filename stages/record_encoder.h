#pragma once

#include "pipeline/processes/counter_deltas.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/samples/sample_stage.h"

namespace pipex::stages {

// For writing a recording: passes a batch's records on to the record stages. It drops unselected
// samples, and replaces unwound stack dumps with callchains. Counter values are running totals, so
// a dropped sample's increase is subtracted from the later values.
class RecordEncoder final : public pipeline::SampleStage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::MemoryBudget& budget;
  };

  RecordEncoder(const Parts& parts, bool drops_samples)
      : parts_(parts),
        drops_samples_(drops_samples),
        deltas_(parts.recording, parts.tasks.host(), parts.budget),
        out_(parts.budget) {}

  // The records go to the stage that follows `batcher`.
  void send_after(pipeline::Stage& batcher) { batcher_ = &batcher; }

  Contract contract() const override { return {"record encoder", Runs::on_main_thread}; }

  void process(pipeline::SampleBatch& batch) override;

 private:
  void add(const pipeline::Event& event, std::span<const pipeline::Sample> samples);

  Parts parts_;
  bool drops_samples_;
  pipeline::Stage* batcher_ = nullptr;
  pipeline::CounterDeltas deltas_;
  pipeline::EventArena out_;
  Buffer with_totals_, unwound_;
  std::vector<u64> chain_;
};

}  // namespace pipex::stages
