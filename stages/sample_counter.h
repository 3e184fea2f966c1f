#pragma once

#include "pipeline/samples/sample_stage.h"
#include "pipeline/samples/selection.h"
#include "pipeline/symbols/location.h"

namespace pipex::stages {

// Counts the selected samples for the quality gates; after a symbolizer, also those with no name.
class SampleCounter final : public pipeline::SampleStage {
 public:
  explicit SampleCounter(pipeline::SampleCounts& counts) : counts_(counts) {}

  Contract contract() const override { return {"sample counter", Runs::in_order}; }

  void process(pipeline::SampleBatch& batch) override {
    for (const pipeline::Sample& sample : batch.samples) {
      if (!sample.is_selected) continue;
      ++counts_.selected;
      if (batch.locations && batch.leaf_of(sample).location->name().empty()) ++counts_.unnamed;
    }
  }

 private:
  pipeline::SampleCounts& counts_;
};

}  // namespace pipex::stages
