#pragma once
#include "pipeline/profile/profile_builder.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Sums the samples into a profile, and hands it over at the end; or, with a window, hands over and
// forgets one profile for each window of sample time that has samples.
class Histogram final : public pipeline::Stage {
 public:
  struct Options {
    u32 details = 0;
    bool keeps_timeline = false;
    u64 window_ns = 0;
  };
  using Deliver =
      std::function<void(const pipeline::Profile&, const pipeline::Timeline&, u64 window)>;

  Histogram(pipeline::Session& session, const Options& options, Deliver deliver)
      : session_(session),
        window_ns_(options.window_ns),
        builder_(session, options.details, options.keeps_timeline),
        deliver_(std::move(deliver)) {}

  void on_batch(const pipeline::Batch& batch) override;
  void on_end() override;

 private:
  pipeline::Session& session_;
  u64 window_ns_, window_ = 0;
  std::optional<u64> first_time_;
  pipeline::ProfileBuilder builder_;
  Deliver deliver_;
};
}  // namespace pipex::stages
