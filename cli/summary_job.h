#pragma once

#include "cli/inputs.h"

namespace pipex::cli {

struct SummaryOptions {
  // As they were given, for the commands that it suggests.
  std::vector<std::string> paths, flags;
  std::string event;
};

// Prints the one screen that `report` gives on a terminal.
void print_summary(Job& job, Inputs& inputs, const SummaryOptions& options,
                   pipeline::Output& output);

}  // namespace pipex::cli
