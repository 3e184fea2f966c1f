#pragma once

#include <future>

#include "pipeline/io/child_process.h"

namespace pipex::pipeline {

// A child that waits before it runs its program, so that a recorder can attach to it first. It has
// this process's descriptors, process group and environment, but for `variables`. It is never
// killed with this object.
class HeldCommand {
 public:
  enum class Output : u8 { kept, to_errors };

  // `on_end` runs on another thread, and may outlive this object.
  HeldCommand(std::vector<std::string> words, Output output,
              const std::vector<std::string>& variables = {}, std::function<void()> on_end = {});

  pid_t pid() const { return pid_; }
  // A byte written here lets the program run. If all copies are closed first, the child just ends.
  UniqueFd& release_end() { return release_end_; }
  // Waits until the program runs or cannot, and returns zero or an errno.
  int start_error() const { return start_error_.get(); }
  bool ends_within(std::chrono::milliseconds time) const {
    return exit_.wait_for(time) == std::future_status::ready;
  }
  ChildExit wait() const { return exit_.get(); }
  void send(int signal) const;

 private:
  pid_t pid_ = 0;
  UniqueFd release_end_;
  std::shared_future<int> start_error_;
  std::shared_future<ChildExit> exit_;
};

}  // namespace pipex::pipeline
