#pragma once
#include "pipeline/processes/counter_deltas.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/locations.h"

namespace pipex::stages {
// Fills in the batch's samples, with a location for each address that later stages need.
class Symbolizer final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::Locations& locations;
    pipeline::MemoryBudget& budget;
  };
  struct Needs {
    bool leaf = true, stack = true, branches = false, data = false;
    std::size_t most_frames = ~std::size_t{0};
  };

  Symbolizer(const Parts& parts, const Needs& needs);
  pipeline::Contract contract() const override {
    return {.name = "the symbolizer",
            .needs = pipeline::Flow::tracked,
            .gives_at_least = pipeline::Flow::resolved};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void before_change(pipeline::Change change) override {
    if (change == pipeline::Change::files) parts_.locations.forget_addresses();
    Stage::before_change(change);
  }

 private:
  void prefetch_leaf(const pipeline::Event& event);
  void add_samples(const pipeline::Event& event);
  void add_stack(pipeline::Sample& sample, pipeline::Process& process);
  void add_branch_call_stack(const pipeline::Sample& sample, pipeline::Process& process,
                             std::size_t first);
  void add_branches(pipeline::Sample& sample, pipeline::Process& process);
  pipeline::Frame resolve(const pipeline::Sample& sample, pipeline::Process& process, u64 address,
                          formats::CpuMode mode, bool is_return = false);

  Parts parts_;
  Needs needs_;
  pipeline::CounterDeltas deltas_;
  std::vector<pipeline::Sample> samples_;
  std::vector<pipeline::Frame>
      frames_;  // Never grows past what is reserved, since samples point into it.
};
}  // namespace pipex::stages
