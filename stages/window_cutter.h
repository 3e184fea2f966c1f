#pragma once

#include "pipeline/recording/switch_sources.h"
#include "pipeline/samples/selection.h"
#include "pipeline/stage.h"

namespace pipex::stages {

// Ends a time window when a record's timestamp is past its end, or when a live stream has been idle
// for so long that the end must have passed. The first window starts with the first sample or
// switch in the selected time.
class WindowCutter final : public pipeline::Stage {
 public:
  struct Options {
    u64 length = 0;
    u64 flush_timeout_ns = 2'000'000'000;  // How long the recorder may buffer a record, in ns.
    bool ends_empty_ones = false;          // Also windows in which nothing happened.
    // If false, an idle stream ends only a window that has had records, since the recorder may
    // still be buffering the records of later windows.
    bool trusts_silence = false;
  };

  WindowCutter(const pipeline::Recording& recording, const Options& options,
               const pipeline::Selection& selection)
      : recording_(recording), options_(options), clock_(options.length) {
    moments_.times = selection.times;
    moments_.first_sample_time = selection.first_sample_time;
  }

  pipeline::Contract contract() const override { return {"window cutter"}; }
  void on_batch(const pipeline::Batch& batch) override;
  void on_pause() override;
  void on_silence(u64 nanoseconds) override;
  void on_end() override;

 private:
  void end_windows_before(u64 time);
  void end_window(pipeline::Window window);
  void guess_clock_offset();

  const pipeline::Recording& recording_;
  Options options_;
  pipeline::Selection moments_;
  pipeline::WindowClock clock_;
  u64 latest_ = 0;
  std::optional<u64> clock_offset_;
  bool has_records_ = false, has_ended_one_ = false;
};

}  // namespace pipex::stages
