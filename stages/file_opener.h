#pragma once
#include "pipeline/binaries/binary_finder.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/dso_cache.h"

namespace pipex::stages {
// On a live stream, opens each executable file as soon as its map is read. By the time that the map
// is in order and a sample hits it, the file may be gone.
class FileOpener final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::DsoCache& dsos;
    pipeline::BinaryFinder& finder;
    pipeline::MemoryBudget& budget;
  };

  explicit FileOpener(const Parts& parts) : parts_(parts) {}
  pipeline::Contract contract() const override { return {"file opener"}; }
  void on_batch(const pipeline::Batch& batch) override;

 private:
  Parts parts_;
  u64 maps_seen_ = 0;  // To skip batches that have no map records.
};
}  // namespace pipex::stages
