#pragma once

#include <atomic>

#include "pipeline/core/messages.h"
#include "pipeline/io/descriptor.h"

namespace pipex::pipeline {

// Runs a shell command for each finished file: in their order, on a thread of its own.
class FileCommand {
 public:
  FileCommand(std::string command, Messages& messages)
      : command_(std::move(command)), messages_(messages) {}

  // Never waits. `variables` are as "NAME=value".
  void run_for(const std::string& path, const std::vector<std::string>& variables);
  // Waits for all of them.
  void finish();

 private:
  std::string command_;
  Messages& messages_;
  std::atomic<u64> unfinished_ = 0;
  std::future<void> last_;
  Worker worker_;  // Last, so that it ends first.
};

}  // namespace pipex::pipeline
