#pragma once

#include <atomic>
#include <chrono>

#include "pipeline/core/messages.h"
#include "pipeline/io/descriptor.h"

namespace pipex::pipeline {

// Runs a shell command for each finished file: in their order, on a thread of its own.
class FileCommand {
 public:
  using Clock = std::chrono::steady_clock;

  // Files are expected once in each `interval`.
  FileCommand(std::string command, Clock::duration interval, Messages& messages)
      : command_(std::move(command)), interval_(interval), messages_(messages) {}
  // Files that were finished before an error get their command too.
  ~FileCommand() {
    if (last_.valid()) last_.wait();
  }

  // Never waits. `variables` are as "NAME=value".
  void run_for(const std::string& path, const std::vector<std::string>& variables);
  // Waits for all of them.
  void finish();

 private:
  std::string command_;
  Clock::duration interval_;
  Messages& messages_;
  std::atomic<u64> unfinished_ = 0;
  std::atomic<Clock::time_point> started_{};  // Of the command that runs.
  std::future<void> last_;
  Worker worker_;  // Last, so that it ends first.
};

}  // namespace pipex::pipeline
