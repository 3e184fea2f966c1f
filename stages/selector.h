#pragma once
#include "pipeline/profile/selection.h"
#include "pipeline/session.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Applies a selection as perf does. Samples of other times and CPUs go altogether; those of other
// tasks, DSOs and symbols are only marked, since shares are still taken of all. Context switches
// of other tasks and moments go too.
class Selector final : public pipeline::Stage {
 public:
  Selector(pipeline::Session& session, pipeline::Selection selection)
      : session_(session), selection_(std::move(selection)) {}
  void on_batch(const pipeline::Batch& batch) override;

 private:
  bool has_location(pipeline::LocationId id) const;
  bool keeps_record(const pipeline::Event& event);

  pipeline::Session& session_;
  pipeline::Selection selection_;
  std::vector<pipeline::Sample> samples_;
};
}  // namespace pipex::stages
