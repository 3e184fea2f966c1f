#pragma once
#include "pipeline/binaries/binary_finder.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/dso_cache.h"

namespace pipex::stages {
// Keeps the machines' threads and maps up to date. Each record that is not a sample goes on in a
// batch of its own, just after it is applied, so no later stage sees a map from the future.
class ProcessTracker final : public pipeline::Stage {
 public:
  struct Parts {
    pipeline::TaskLookup& tasks;
    pipeline::DsoCache& dsos;
    pipeline::BinaryFinder& finder;
  };

  explicit ProcessTracker(const Parts& parts) : parts_(parts) {}
  pipeline::Contract contract() const override {
    return {.name = "the process tracker",
            .gives_at_least = pipeline::Flow::tracked,
            .gives_at_most = pipeline::Flow::tracked};
  }
  void on_batch(const pipeline::Batch& batch) override;

 private:
  void apply(const pipeline::Event& event);
  void add_map(const pipeline::Event& event);
  void change_kernel_symbol(const pipeline::Event& event);
  void note_namespaces(const pipeline::Event& event);

  Parts parts_;
};
}  // namespace pipex::stages
