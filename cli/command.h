#pragma once
#include <memory>

#include "cli/run.h"

namespace pipex::cli {
using Tracking = stages::Plan::Tracking;

// A subcommand: its constructor declares the flags, and `execute` plans and runs its chain.
class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;
  // Returns those of the words that are for `flags`.
  virtual std::vector<std::string> own_words(const std::vector<std::string>& words) {
    return words;
  }
  virtual void execute(Job& job) = 0;

  Flags flags;
  CommonOptions options;
};

struct CommandEntry {
  std::string_view name, summary;
  std::string_view examples;  // One on each line.
  std::unique_ptr<Command> (*make)();
};

template <class Kind>
std::unique_ptr<Command> make_command() {
  return std::make_unique<Kind>();
}

// To add a command, write its entry in a file of its own and list it in program.cpp.
std::vector<CommandEntry> all_commands();
}  // namespace pipex::cli
