#pragma once
#include "pipeline/processes/task_lookup.h"
#include "pipeline/profile/selection.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/locations.h"

namespace pipex::stages {
// Applies a selection as perf does. Samples of other times and CPUs go altogether; those of other
// tasks, DSOs and symbols are only marked, since shares are still taken of all. Context switches
// of other tasks and moments go too.
class Selector final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::Locations& locations;
  };

  Selector(const Parts& parts, pipeline::Selection selection)
      : parts_(parts), selection_(std::move(selection)) {}
  pipeline::Contract contract() const override {
    return {.name = "the selector", .needs = pipeline::Flow::resolved};
  }
  void on_batch(const pipeline::Batch& batch) override;

 private:
  bool keeps_record(const pipeline::Event& event);

  Parts parts_;
  pipeline::Selection selection_;
  std::vector<pipeline::Sample> samples_;
};
}  // namespace pipex::stages
