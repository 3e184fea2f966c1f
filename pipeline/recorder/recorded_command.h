#pragma once

#include <array>
#include <cerrno>

#include "pipeline/io/held_command.h"

namespace pipex::pipeline {

// The command that `record` runs. pipex starts it itself, also for perf, which would
// change its environment, and kill it at Ctrl-C.
class RecordedCommand {
 public:
  using Output = HeldCommand::Output;

  // Throws if there is no such program.
  RecordedCommand(const std::vector<std::string>& words, Output output,
                  const std::vector<std::string>& variables);
  ~RecordedCommand();

  pid_t pid() const { return command_.pid(); }
  // Lets the command exec. When perf records, the stand-in does this instead.
  void release();
  // It is readable once the command has ended.
  int end_descriptor() const { return (*sockets_)[1].get(); }

  // perf runs this stand-in once it records. It releases the command, and ends when that has ended.
  static std::vector<std::string> stand_in() {
    return {"/bin/sh", "-c", "echo >&4; exec 4>&-; read -r line; exit 0"};
  }
  std::vector<ChildProcess::Handover> stand_in_descriptors();
  // Call once perf has the stand-in's descriptors. If perf then exits before releasing the command,
  // the command exits too.
  void close_release_end() { command_.release_end() = {}; }
  void end_stand_in() const;

  // Sends the signal unless it went to the whole process group, as a terminal's does.
  void pass_on(int signal) const;
  void send(int signal) const { command_.send(signal); }
  bool has_ended() const { return command_.ends_within({}); }
  // These wait for its start. The second throws if that fails.
  bool was_released() const { return command_.start_error() != ECANCELED; }
  void check_start() const;
  ChildExit wait() const { return command_.wait(); }

 private:
  std::string name_;
  std::shared_ptr<void> ignores_quit_;  // That signal is for the command, such as a JVM.
  // Never released. Its death shows that a signal went to the whole process group.
  HeldCommand witness_;
  std::shared_ptr<std::array<UniqueFd, 2>> sockets_;  // The second is the stand-in's input.
  HeldCommand command_;
};

}  // namespace pipex::pipeline
