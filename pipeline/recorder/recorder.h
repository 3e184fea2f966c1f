#pragma once

#include <atomic>
#include <thread>

#include "pipeline/core/messages.h"
#include "pipeline/core/thread_state.h"
#include "pipeline/io/input.h"
#include "pipeline/io/interrupts.h"
#include "pipeline/recorder/perf_flags.h"
#include "pipeline/recorder/recorded_command.h"

namespace pipex::pipeline {

// Runs `perf record` into a pipe. Signals reach perf only through this class.
class Recorder {
 public:
  using CommandOutput = RecordedCommand::Output;

  struct Parts {
    Interrupts& interrupts;
    Messages& messages;
  };

  // Returns once perf has begun to write. Throws, with how to mend it, if it cannot record.
  Recorder(const Parts& parts, const PerfFlags& flags, Weighing weighing,
           const std::vector<std::string>& command, CommandOutput output = CommandOutput::kept);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  Input take_stream() { return std::move(stream_); }
  // Whether its records come soon after their time.
  bool is_prompt() const { return is_prompt_; }
  // Throws if the command could not be run, so that nothing replaces an earlier result.
  void check_start() const;
  // Once the stream has been read: passes on what perf has said, and returns the command's exit
  // status. That is zero if the user's own signal ended the command.
  enum class Reading : u8 { whole, given_up };
  [[nodiscard]] int finish(Reading reading = Reading::whole);

 private:
  std::vector<std::string> perf_words(const PerfFlags& flags, Weighing weighing);
  // Returns whether perf has begun to write.
  bool start(const std::vector<std::string>& words);
  bool on_signal(int signal);
  int stop();
  int wait_for_perf();
  std::string what_perf_said() const;
  [[noreturn]] void explain_failure(const std::string& failure) const;

  Parts parts_;
  std::optional<RecordedCommand> command_;
  bool is_prompt_ = false, can_be_woken_ = false;
  UniqueFd errors_, control_;
  Input stream_;
  std::optional<ChildProcess> perf_;
  std::atomic<int> first_signal_ = 0;
  std::atomic<pid_t> perf_pid_ = 0;  // For the signal thread.
  std::jthread waker_;
  std::shared_ptr<void> listening_;  // Last, so that the listener goes before what it uses.
};

}  // namespace pipex::pipeline
