#pragma once

#include <string>
#include <utility>
#include <vector>

namespace pipex::pipeline {

// The installed perf: $PIPEX_PERF, or else the first on the PATH that is not pipex in disguise.
struct PerfProgram {
  // perf gets this, so that a pipex that is run in its place can tell.
  static constexpr const char* kMark = "PIPEX_RUN_AS_PERF";

  // Throws std::runtime_error, with how to mend it. `user` is what needs perf, such as a flag.
  explicit PerfProgram(const std::string& user = "this");
  // Whether the one that would be run has capabilities of its own.
  static bool is_privileged();

  // Makes this process perf.
  [[noreturn]] void take_over(std::vector<std::string> words) const;

  std::string path;
  std::pair<int, int> version = {};  // Zeros if it does not say.
  bool records_tracepoints = true;
};

// Empty if there is no such program.
std::string find_program(const std::string& name);

}  // namespace pipex::pipeline
