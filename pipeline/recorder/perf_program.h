#pragma once

#include <string>
#include <utility>
#include <vector>

namespace pipex::pipeline {

// The installed perf: $PIPEX_PERF, or else the first on the PATH that is not pipex in disguise.
struct PerfProgram {
  // perf gets this, so that a pipex that is run in its place can tell.
  static constexpr const char* kMark = "PIPEX_RUN_AS_PERF";

  // Throws std::runtime_error, with how to mend it.
  PerfProgram();

  // Whether it has the right, by the settings, by our capabilities or by its own.
  bool may_sample_kernel() const;
  // Makes this process perf.
  [[noreturn]] void take_over(std::vector<std::string> words) const;

  std::string path;
  std::pair<int, int> version = {};  // Zeros if it does not say.
};

// Empty if there is no such program.
std::string find_program(const std::string& name);

}  // namespace pipex::pipeline
