#pragma once
#include "pipeline/session.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// On a live stream, opens each executable file as soon as its map is read. By the time that the map
// is in order and a sample hits it, the file may be gone.
class FileOpener final : public pipeline::Stage {
 public:
  explicit FileOpener(pipeline::Session& session) : session_(session) {}
  void on_batch(const pipeline::Batch& batch) override;

 private:
  pipeline::Session& session_;
  u64 maps_seen_ = 0;  // Spares a look at batches that have none.
};
}  // namespace pipex::stages
