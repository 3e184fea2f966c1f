#pragma once

#include "cli/flags.h"
#include "pipeline/recorder/perf_flags.h"

namespace pipex::cli {

// Sorts the words after `pipex record`: the flags in `own` are pipex's, any others perf's, and the
// first word that is neither starts the command. Throws at a flag that cannot work through a pipe.
struct RecordArguments {
  RecordArguments(const std::vector<std::string>& words, const Flags& own);

  std::vector<std::string> own_words, command;
  pipeline::PerfFlags perf;
};

}  // namespace pipex::cli
