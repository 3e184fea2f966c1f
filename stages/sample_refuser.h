#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include "pipeline/stage.h"

namespace pipex::stages {

// Throws `reason` at the first sample, for samples that lack a field that the command needs. A
// recording without samples is not an error.
class SampleRefuser final : public pipeline::Stage {
 public:
  explicit SampleRefuser(std::string reason) : reason_(std::move(reason)) {}
  pipeline::Contract contract() const override { return {"sample refuser"}; }
  void on_batch(const pipeline::Batch& batch) override {
    if (std::ranges::any_of(batch.events, &pipeline::Event::is_sample))
      throw std::runtime_error(reason_);
    Stage::on_batch(batch);
  }

 private:
  std::string reason_;
};

}  // namespace pipex::stages
