#pragma once
#include "pipeline/binaries/binary_finder.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/table_preloader.h"

namespace pipex::stages {
// Keeps the machines' threads and maps up to date. Each record that is not a sample goes on in a
// batch of its own, just after it is applied, so no later stage sees a map from the future.
class ProcessTracker final : public pipeline::Stage {
 public:
  struct Parts {
    pipeline::TaskLookup& tasks;
    pipeline::DsoCache& dsos;
    pipeline::BinaryFinder& finder;
    pipeline::TablePreloader& preloader;
    pipeline::MemoryBudget& budget;
  };

  // With `preloads_kernel`, a worker starts on kallsyms when the kernel's map arrives: the kernel
  // takes longer to list its symbols than pipex takes to read a small recording.
  explicit ProcessTracker(const Parts& parts, bool preloads_kernel = false)
      : parts_(parts), preloads_kernel_(preloads_kernel) {}
  pipeline::Contract contract() const override {
    return {"process tracker", pipeline::Contract::Tracking::provided};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_round() override;

 private:
  void apply(const pipeline::Event& event);
  void add_map(const pipeline::Event& event, pipeline::MemoryBudget::Lock& lock);
  void change_kernel_symbol(const pipeline::Event& event);
  void note_namespaces(const pipeline::Event& event);

  Parts parts_;
  bool preloads_kernel_;
};
}  // namespace pipex::stages
