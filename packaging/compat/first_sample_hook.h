#pragma once
#include <functional>
#include <utility>

#include "pipeline/stage.h"

namespace pipex::stages {
// Calls a function once, before the first sample or else at the end. By then a pipe has said as
// much about itself as a file's header does, so the function can add the stages that fit.
class FirstSampleHook final : public pipeline::Stage {
 public:
  explicit FirstSampleHook(std::function<void()> hook) : hook_(std::move(hook)) {}

  pipeline::Contract contract() const override { return {.name = "a hook"}; }
  void on_batch(const pipeline::Batch& batch) override {
    if (batch.has_sample_records()) call_once();
    Stage::on_batch(batch);
  }
  void on_end() override {
    call_once();
    Stage::on_end();
  }

 private:
  void call_once() {
    std::function<void()> hook;
    hook.swap(hook_);
    if (hook) hook();
  }

  std::function<void()> hook_;
};
}  // namespace pipex::stages
