#pragma once

#include <pipex/pipex.h>

#include "pipeline/stage.h"
#include "pipeline/symbols/locations.h"

namespace pipex::api {

// Shows each selected sample to a program's own stages, and unselects those that they drop.
class UserStages final : public pipeline::Stage {
 public:
  UserStages(const pipeline::Recording& recording, const pipeline::Locations& locations,
             std::vector<std::reference_wrapper<SampleStage>> stages)
      : recording_(recording), locations_(locations), stages_(std::move(stages)) {}

  pipeline::Contract contract() const override {
    return {.name = "a program's own stage", .needs = pipeline::Flow::resolved};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_end() override;

 private:
  bool keeps(const pipeline::Sample& sample);
  void add_frames(const pipeline::Frame& frame);

  const pipeline::Recording& recording_;
  const pipeline::Locations& locations_;
  std::vector<std::reference_wrapper<SampleStage>> stages_;
  std::vector<std::string> event_names_;
  std::vector<StackFrame> stack_;
  std::vector<pipeline::Sample> samples_;
};

}  // namespace pipex::api
