#pragma once

#include "pipeline/tables/summary.h"

namespace pipex::pipeline {

struct SummaryLayout {
  std::size_t columns = 80;
  bool colour = false;
  std::vector<std::string> warnings = {};
  // Each has a command line and what it is for.
  std::vector<std::pair<std::string, std::string>> next_steps = {};
  bool is_reshaped = false;  // Then the flags may have removed the callers.
};

// At most 39 lines, which leaves a 40th for the prompt.
std::string summary_text(const Summary& summary, const SummaryLayout& layout);

}  // namespace pipex::pipeline
