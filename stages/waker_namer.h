#pragma once

#include "formats/text/pattern.h"
#include "pipeline/samples/sample_stage.h"

namespace pipex::stages {

// Says for each wait what ended it, and removes the samples of the wakers. The waker is the
// innermost function that is not the kernel's, a system library's or a lock's.
class WakerNamer final : public pipeline::SampleStage {
 public:
  struct Options {
    bool keeps_stacks = false;
    formats::Pattern hidden = {};  // These functions are passed over too.
  };

  explicit WakerNamer(Options options) : options_(std::move(options)) {}

  Contract contract() const override { return {"waker namer", Runs::in_order}; }

  void process(pipeline::SampleBatch& batch) override;

 private:
  pipeline::Waker waker_of(const pipeline::SampleBatch& batch,
                           const pipeline::Sample& sample) const;

  Options options_;
  std::string last_waker_;  // A batch may have been split between a waker and its wait.
};

}  // namespace pipex::stages
