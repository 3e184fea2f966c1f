#pragma once

#include <atomic>
#include <thread>

#include "pipeline/core/messages.h"
#include "pipeline/core/thread_state.h"
#include "pipeline/recorder/perf_flags.h"
#include "pipeline/recorder/perf_program.h"
#include "pipeline/recorder/record_source.h"
#include "pipeline/recorder/recorded_command.h"

namespace pipex::pipeline {

// Runs `perf record`, for the events and flags that pipex does not record by itself.
class PerfSource final : public RecordSource {
 public:
  // Returns once perf has begun to write. `command` may be null.
  PerfSource(const PerfProgram& perf, const PerfFlags& flags, Weighing weighing,
             RecordedCommand* command, Messages& messages);
  ~PerfSource() override;

  bool is_unbuffered() const override { return is_unbuffered_; }
  void interrupt() override;
  [[noreturn]] void explain_early_end() override {
    explain_failure("perf ended before it recorded anything");
  }
  void finish(Reading reading) override;

 private:
  std::vector<std::string> perf_words(const PerfProgram& perf, const PerfFlags& flags,
                                      Weighing weighing);
  // Returns whether perf has begun to write.
  bool start(const std::vector<std::string>& words);
  int stop();
  int wait_for_perf();
  std::string what_perf_said() const;
  [[noreturn]] void explain_failure(const std::string& failure) const;

  RecordedCommand* command_;
  Messages& messages_;
  bool is_unbuffered_ = false, can_be_woken_ = false;
  UniqueFd errors_, control_;
  std::optional<ChildProcess> perf_;
  std::atomic<pid_t> perf_pid_ = 0;  // For the signal thread.
  std::jthread waker_;
};

}  // namespace pipex::pipeline
