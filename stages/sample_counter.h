#pragma once
#include "pipeline/session.h"
#include "pipeline/stage.h"

namespace pipex::stages {
struct SampleCounts {
  u64 selected = 0;
  u64 unnamed = 0;  // Of the selected ones, those whose leaf has no name.
};

// Counts samples for the quality gates.
class SampleCounter final : public pipeline::Stage {
 public:
  SampleCounter(const pipeline::Session& session, SampleCounts& counts)
      : locations_(session.locations), counts_(counts) {}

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
