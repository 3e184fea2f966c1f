#pragma once

#include <atomic>
#include <thread>

#include "pipeline/io/child_process.h"
#include "stages/commands/perf_flags.h"
#include "stages/commands/run.h"

namespace pipex::commands {

// Runs `perf record` into a pipe. The command has pipex's own standard streams.
class Recorder {
 public:
  enum class CommandOutput : u8 { kept, to_errors };

  // Returns once perf has begun to write. Throws, with how to mend it, if it cannot record.
  Recorder(Job& job, const PerfFlags& flags, const std::vector<std::string>& command,
           CommandOutput output = CommandOutput::kept);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  pipeline::Input take_stream() { return std::move(stream_); }
  // Whether its records come soon after their time.
  bool is_prompt() const { return is_prompt_; }
  // Once the stream has been read: passes on what perf has said, and gives the job the command's
  // exit status.
  void finish();

 private:
  int stop();
  std::string what_perf_said() const;
  [[noreturn]] void explain_failure(int status) const;

  Job& job_;
  bool has_command_, is_prompt_ = false;
  pipeline::UniqueFd errors_;
  pipeline::Pipe control_;
  pipeline::Input stream_;
  std::optional<pipeline::ChildProcess> perf_;
  std::atomic<bool> was_interrupted_ = false;
  std::jthread waker_;
};

}  // namespace pipex::commands
