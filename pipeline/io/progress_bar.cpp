#include "pipeline/io/progress_bar.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace pipex::pipeline {
ProgressBar::~ProgressBar() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::advance(u64 bytes) {
  done_ = std::min(total_, done_ + bytes);
  if (!enabled_ || Clock::now() < due_) return;
  due_ = Clock::now() + std::chrono::milliseconds(100);
  shown_ = true;
  const u64 percent = done_ * 100 / total_;
  // The cursor goes back to the start of the line, so that a warning overwrites the bar.
  std::fputs(fmt::format("[{:<25}] {:3}% of {} MiB\r", std::string(percent / 4, '#'), percent,
                         total_ / kMiB)
                 .c_str(),
             stderr);
}
}  // namespace pipex::pipeline
