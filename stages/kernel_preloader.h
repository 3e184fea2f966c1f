#pragma once

#include "pipeline/processes/task_lookup.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/dso_reader.h"

namespace pipex::stages {

// Has a worker start on kallsyms when the kernel's map arrives: the kernel takes longer to list its
// symbols than pipex takes to read a small recording.
class KernelPreloader final : public pipeline::Stage {
 public:
  struct Parts {
    pipeline::TaskLookup& tasks;
    pipeline::DsoReader& dso_reader;
  };

  explicit KernelPreloader(const Parts& parts) : parts_(parts) {}
  pipeline::Contract contract() const override {
    return {.name = "the kernel preloader", .needs = pipeline::Flow::tracked};
  }
  void on_batch(const pipeline::Batch& batch) override {
    const pipeline::Event& event = batch.events[0];
    if (event.is_map() && event.mode() == formats::CpuMode::kernel) {
      if (const pipeline::Map* image = parts_.tasks.host().kernel_image.at_or_after(0))
        parts_.dso_reader.preload(*image->dso);
    }
    Stage::on_batch(batch);
  }

 private:
  Parts parts_;
};

}  // namespace pipex::stages
