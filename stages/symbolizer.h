#pragma once

#include "pipeline/io/scratch_pool.h"
#include "pipeline/samples/sample_stage.h"
#include "pipeline/samples/stack_lister.h"
#include "pipeline/symbols/locations.h"

namespace pipex::stages {

// Finds the distinct stacks of a batch, and symbolizes their frames. Addresses seen in earlier
// batches are looked up in parallel; only new ones are resolved serially.
class Symbolizer final : public pipeline::SampleStage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::Locations& locations;
  };

  Symbolizer(const Parts& parts, const pipeline::WantedFrames& wanted)
      : parts_(parts), wanted_(wanted) {}

  Contract contract() const override { return {"symbolizer", Runs::in_order}; }

  void prepare(pipeline::SampleBatch& batch) override {
    listers_
        .borrow(
            [this] { return std::make_unique<pipeline::StackLister>(parts_.recording, wanted_); })
        ->list(batch);
    parts_.locations.find_known(batch);
  }

  void process(pipeline::SampleBatch& batch) override {
    if (!parts_.locations.resolve_rest(batch)) throw BatchTooLarge();
  }

  // Frees memory for writing the result.
  void on_end() override {
    listers_.clear();
    parts_.locations.start_new_table();
  }

 private:
  Parts parts_;
  pipeline::WantedFrames wanted_;
  pipeline::ScratchPool<pipeline::StackLister> listers_;
};

}  // namespace pipex::stages
