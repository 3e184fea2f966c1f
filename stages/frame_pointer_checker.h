#pragma once

#include <map>

#include "pipeline/core/messages.h"
#include "pipeline/samples/sample_stage.h"
#include "pipeline/symbols/locations.h"

namespace pipex::stages {

// Warns if many user stacks that the kernel walked by frame pointers are broken: they have no
// caller, or they hit an address outside any executable map before they reach the C library's
// start-up code. Of a long stream it checks only a few samples.
class FramePointerChecker final : public pipeline::SampleStage {
 public:
  struct Parts {
    pipeline::Recording& recording;
    pipeline::Locations& locations;
    pipeline::Messages& messages;
  };

  explicit FramePointerChecker(const Parts& parts) : parts_(parts) {}
  Contract contract() const override { return {"frame-pointer checker", Runs::in_order}; }

  void process(pipeline::SampleBatch& batch) override;
  void on_end() override;

 private:
  bool ends_in_start_up(const pipeline::SampledThread& thread);
  void check(const pipeline::SampledThread& thread, const pipeline::Sample& sample, u64 weight);

  Parts parts_;
  std::vector<u64> callers_;  // Of the stack that is being checked, until it strays.

  u64 samples_ = 0, next_checked_ = 0;
  u64 checked_weight_ = 0, broken_weight_ = 0, truncated_weight_ = 0;
  std::map<std::string, u64> broken_in_;  // By the last DSO that the stack reached.
};

}  // namespace pipex::stages
