#pragma once

#include "pipeline/processes/counter_deltas.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/samples/sample_stage.h"

namespace pipex::stages {

// For a recording that is written out: hands the records of a batch on to record stages, without
// the samples that are not selected, and with callchains in place of the stack dumps that were
// unwound. Counter values are running totals, so what a dropped sample gained is taken out of those
// that follow.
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

  // The records go to the stage after this one.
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
