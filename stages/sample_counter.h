#pragma once
#include "pipeline/profile/selection.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/locations.h"

namespace pipex::stages {
using pipeline::SampleCounts;

// Counts samples for the quality gates.
class SampleCounter final : public pipeline::Stage {
 public:
  struct Parts {
    pipeline::Locations& locations;
  };

  SampleCounter(const Parts& parts, SampleCounts& counts)
      : locations_(parts.locations), counts_(counts) {}

  pipeline::Contract contract() const override {
    return {.name = "the sample counter", .needs = pipeline::Flow::resolved};
  }
  void on_batch(const pipeline::Batch& batch) override {
    for (const auto& sample : batch.samples) {
      if (!sample.selected) continue;
      ++counts_.selected;
      if (locations_[sample.leaf.location].function == 0) ++counts_.unnamed;
    }
    Stage::on_batch(batch);
  }

 private:
  const pipeline::Locations& locations_;
  SampleCounts& counts_;
};
}  // namespace pipex::stages
