#pragma once
#include "pipeline/session.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Keeps the machines' threads and maps up to date. Each record that is not a sample goes on in a
// batch of its own, just after it is applied, so no later stage sees a map from the future.
class ProcessTracker final : public pipeline::Stage {
 public:
  explicit ProcessTracker(pipeline::Session& session) : session_(session) {}
  void on_batch(const pipeline::Batch& batch) override;

 private:
  void apply(const pipeline::Event& event);
  void add_map(const pipeline::Event& event);
  void change_kernel_symbol(const pipeline::Event& event);
  void note_namespaces(const pipeline::Event& event);

  pipeline::Session& session_;
};
}  // namespace pipex::stages
