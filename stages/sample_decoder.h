#pragma once

#include "pipeline/recording/recording.h"
#include "pipeline/samples/sample_stage.h"

namespace pipex::stages {

// Decodes the raw samples of a batch. Later stages do not read these fields from the records again.
class SampleDecoder final : public pipeline::SampleStage {
 public:
  explicit SampleDecoder(const pipeline::Recording& recording) : recording_(recording) {}

  Contract contract() const override { return {"sample decoder", Runs::in_parallel}; }
  void process(pipeline::SampleBatch& batch) override;

 private:
  const pipeline::Recording& recording_;
};

}  // namespace pipex::stages
