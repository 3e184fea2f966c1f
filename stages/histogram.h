#pragma once

#include "pipeline/profile/profile_builder.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/unwind_rules.h"

namespace pipex::stages {

// Sums the samples into a profile, and hands it over at the end; or, where windows end, hands over
// and forgets one for each that has samples.
class Histogram final : public pipeline::Stage {
 public:
  struct Parts : pipeline::ProfileBuilder::Parts {
    pipeline::UnwindRules& unwind_rules;
  };
  struct Options {
    pipeline::Details details = {};
    bool keeps_timeline = false;
    // For a chain with no window cutter, as release 0.1 has: it goes by the samples.
    u64 window_ns = 0;
    pipeline::PruningRules pruning = {};
    bool delivers_empty_windows = false;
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
  void on_window_end(const pipeline::Window& window) override;
  void on_end() override;

 private:
  void deliver(const pipeline::Window& window);

  Parts parts_;
  std::optional<pipeline::WindowClock> own_clock_;
  bool delivers_empty_windows_, has_delivered_ = false, has_ended_ = false;
  std::shared_ptr<pipeline::ProfileBuilder> builder_;
  Deliver deliver_;
};

}  // namespace pipex::stages
