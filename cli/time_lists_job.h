#pragma once

#include "cli/inputs.h"

namespace pipex::cli {

struct TimeListOptions {
  std::optional<std::size_t> longest_waits;  // If not set, the spikes are listed.
  std::string event;
  bool is_json = false;
};

// Prints what `report --spikes` or `report --longest` gives.
void print_time_list(Job& job, Inputs& inputs, const TimeListOptions& options,
                     pipeline::Output& output);

}  // namespace pipex::cli
