#pragma once

#include "pipeline/profile/profile_builder.h"
#include "pipeline/samples/sample_stage.h"

namespace pipex::stages {

// Inserts into the profile the stacks that the sample aggregator has queued. That is half of the
// work of summing, and as a stage of its own it runs beside the other half.
class StackInserter final : public pipeline::SampleStage {
 public:
  // The builder must outlive it.
  explicit StackInserter(pipeline::ProfileBuilder& builder) : builder_(builder) {}

  Contract contract() const override { return {"stack inserter", Runs::in_order}; }

  void process(pipeline::SampleBatch& /*batch*/) override { builder_.insert_queued(); }

 private:
  pipeline::ProfileBuilder& builder_;
};

}  // namespace pipex::stages
