#pragma once

#include <functional>

#include "pipeline/profile/sample_converter.h"
#include "pipeline/samples/sample_stage.h"

namespace pipex::stages {

// Sums the samples into a profile, and delivers it at the end. With time windows, it delivers and
// clears the profile at the end of each window that has samples.
class SampleAggregator final : public pipeline::SampleStage {
 public:
  struct Parts : pipeline::SampleConverter::Parts {
    const pipeline::GeneratedCode& generated_code;
    pipeline::SymbolProblems& problems;
    pipeline::Messages& messages;
  };

  using Deliver =
      std::function<void(const pipeline::Profile&, const pipeline::Timeline&, u64 window)>;

  struct Options {
    Deliver deliver;
    pipeline::Weighing weighing =
        pipeline::Weighing::periods;  // Any other merges all samples into one event.
    bool delivers_empty_windows = false;
  };

  // The builder must outlive it.
  SampleAggregator(const Parts& parts, Options options, pipeline::ProfileBuilder& builder)
      : parts_(parts),
        options_(std::move(options)),
        builder_(builder),
        converter_(parts, builder) {}

  Contract contract() const override { return {"sample aggregator", Runs::in_order}; }

  void prepare(pipeline::SampleBatch& batch) override { converter_.prepare(batch); }
  void process(pipeline::SampleBatch& batch) override;
  void before_change(pipeline::Change /*change*/) override { has_events_ = false; }
  void on_window_end(const pipeline::Window& window) override;
  void on_end() override;

 private:
  void describe_events();
  void describe_quality();
  void deliver(const pipeline::Window& window);

  Parts parts_;
  Options options_;
  pipeline::ProfileBuilder& builder_;
  pipeline::SampleConverter converter_;
  bool has_events_ = false, has_delivered_ = false, has_ended_ = false;
};

}  // namespace pipex::stages
