#pragma once

#include "pipeline/profile/profile_builder.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/unwind_rules.h"

namespace pipex::stages {

// Sums the samples into a profile, and hands it over at the end; or, with a window, hands over and
// forgets one profile for each window of sample time that has samples.
class Histogram final : public pipeline::Stage {
 public:
  struct Parts : pipeline::ProfileBuilder::Parts {
    pipeline::UnwindRules& unwind_rules;
  };
  struct Options {
    pipeline::Details details = {};
    bool keeps_timeline = false;
    u64 window_ns = 0;
    pipeline::PruningRules pruning = {};
  };
  using Deliver =
      std::function<void(const pipeline::Profile&, const pipeline::Timeline&, u64 window)>;

  // An address counter before this stage shares its builder. With none given, it makes its own.
  Histogram(const Parts& parts, const Options& options, Deliver deliver,
            std::shared_ptr<pipeline::ProfileBuilder> builder = nullptr);
  pipeline::Contract contract() const override {
    return {.name = "the histogram", .needs = pipeline::Flow::resolved};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_end() override;

 private:
  u64 window_of(const pipeline::Sample& sample);
  void deliver();

  Parts parts_;
  u64 window_ns_, window_ = 0, guessed_clock_offset_ = 0;
  std::optional<u64> first_time_;
  std::shared_ptr<pipeline::ProfileBuilder> builder_;
  Deliver deliver_;
};

}  // namespace pipex::stages
