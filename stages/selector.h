#pragma once

#include "pipeline/processes/task_lookup.h"
#include "pipeline/samples/sample_stage.h"
#include "pipeline/samples/selection.h"

namespace pipex::stages {

// Applies a selection as perf does. Samples of other times and CPUs are removed. Samples of other
// tasks, DSOs and symbols are only marked, since they still count towards the total for
// percentages. A selection by DSO or symbol must follow the symbolizer.
class Selector final : public pipeline::SampleStage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
  };

  // With `selects_switches`, it removes the context switches of other tasks and moments too.
  Selector(const Parts& parts, pipeline::Selection selection, bool selects_switches = false)
      : parts_(parts), selection_(std::move(selection)), selects_switches_(selects_switches) {}

  Contract contract() const override {
    return {"selector", selects_switches_ ? Runs::on_main_thread : Runs::in_parallel};
  }

  void process(pipeline::SampleBatch& batch) override;

 private:
  bool passes_symbol_filter(const pipeline::Frame& frame) const;
  bool passes_symbol_filter(const pipeline::SampleBatch& batch,
                            const pipeline::Sample& sample) const;
  bool keeps_record(const pipeline::Event& event) const;

  Parts parts_;
  pipeline::Selection selection_;
  bool selects_switches_;
};

}  // namespace pipex::stages
