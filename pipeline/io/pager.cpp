#include "pipeline/io/pager.h"

#include <unistd.h>
#include <csignal>

namespace pipex::pipeline {
namespace {

// Empty for none.
std::string pager_command() {
  for (const char* variable : {"PERF_PAGER", "PAGER"}) {
    if (const char* command = std::getenv(variable)) return command;
  }
  const std::string terminal = environment_value("TERM");
  return terminal.empty() || terminal == "dumb"
             ? ""
             : "command -v less >/dev/null || exit 127; exec less";
}

}  // namespace

bool may_use_colour() {
  return ::isatty(STDOUT_FILENO) != 0 && environment_value("NO_COLOR").empty() &&
         environment_value("TERM") != "dumb";
}

Pager::Pager(Output& output, bool is_wanted, MemoryBudget& budget, Interrupts& interrupts,
             Messages& messages)
    : unpaged_(output), interrupts_(interrupts), messages_(messages) {
  const std::string command = pager_command();
  if (!is_wanted || !output.is_terminal() || command.empty() || command == "cat") return;
  output.drain();
  Pipe pipe;
  ChildProcess::Options options{.descriptors = {{pipe.read_end.get(), STDIN_FILENO}}};
  // As in perf: quit if it fits the screen, show colours, do not wrap, and leave the text there.
  if (std::getenv("LESS") == nullptr) options.variables = {"LESS=FRSX"};
  // A pager that is missing must not swallow the output.
  pager_.emplace(
      std::vector<std::string>{"/bin/sh", "-c",
                               R"(trap : INT; sh -c "$0"; case $? in 126 | 127) exec cat ;; esac)",
                               command},
      options);
  paged_.emplace(pipe.write_end.get(), "the pager", budget);
  interrupts_.set_listener([](int signal) { return signal == SIGINT; });  // It is for the pager.
  messages_.hold();
}

Pager::~Pager() {
  if (!pager_) return;
  paged_.reset();  // This ends the pager's input.
  pager_->wait();
  interrupts_.set_listener({});
  messages_.release();
}

}  // namespace pipex::pipeline
