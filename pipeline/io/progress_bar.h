#pragma once
#include <chrono>

#include "formats/bytes.h"

namespace pipex::pipeline {
// A bar on standard error that appears once the work has taken a while, and is wiped at the end.
class ProgressBar {
 public:
  ProgressBar(bool enabled, u64 total) : enabled_(enabled && total > 0), total_(total) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void advance(u64 bytes);

 private:
  using Clock = std::chrono::steady_clock;
  bool enabled_, shown_ = false;
  u64 total_, done_ = 0;
  Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(250);
};
}  // namespace pipex::pipeline
