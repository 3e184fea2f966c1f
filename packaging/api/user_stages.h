#pragma once

#include <pipex/pipex.h>

#include "pipeline/samples/sample_stage.h"
#include "pipeline/symbols/location.h"

namespace pipex::api {

// Shows each selected sample to a program's own stages, and unselects those that they drop.
class UserStages final : public pipeline::SampleStage {
 public:
  UserStages(const pipeline::Recording& recording,
             std::vector<std::reference_wrapper<pipex::SampleStage>> stages)
      : recording_(recording), stages_(std::move(stages)) {}

  Contract contract() const override { return {"a program's own stages", Runs::on_main_thread}; }

  void process(pipeline::SampleBatch& batch) override;
  void on_end() override;

 private:
  bool keeps(const pipeline::SampleBatch& batch, const pipeline::Sample& sample);
  void add_frames(const pipeline::Frame& frame);

  const pipeline::Recording& recording_;
  std::vector<std::reference_wrapper<pipex::SampleStage>> stages_;
  std::vector<std::string> event_names_;
  std::vector<StackFrame> stack_;
};

}  // namespace pipex::api
