#pragma once

#include <set>
#include <string>
#include <vector>

#include "formats/bytes.h"
#include "formats/unique_fd.h"

namespace pipex::pipeline {

// Makes Node, Java and Python write the names of their functions and keep frame pointers. It does
// so through their environment variables, which also reach a runtime that a script starts.
class RuntimeOptions {
 public:
  // Nothing is set unless the command names a runtime or a script.
  explicit RuntimeOptions(std::vector<std::string> command);
  RuntimeOptions(const RuntimeOptions&) = delete;
  RuntimeOptions& operator=(const RuntimeOptions&) = delete;
  // Removes the logs that Node writes into its working directory because of its option.
  ~RuntimeOptions();

  // "NAME=value", with what the user had set.
  const std::vector<std::string>& variables() const { return variables_; }
  // With the options of a Node that cannot take them from its variable.
  const std::vector<std::string>& command() const { return command_; }
  // Empty if there is nothing to say.
  std::string notice() const;
  bool may_leave_logs() const { return !directories_.empty(); }
  void note_directory_of(i32 pid);

 private:
  std::vector<std::string> command_, variables_;
  std::vector<std::string> changed_;  // What the notice names.
  bool leaves_node_alone_ = false;
  std::set<std::string> directories_;
  i64 started_at_ns_;
};

// These three are of a running process. A perf map that it cannot have written is left unopened.
bool runs_node(i32 pid);
bool has_jitdump(i32 pid);
formats::UniqueFd open_perf_map_of(i32 pid);

// How to get names for a running Node, Java or Python that writes none. Empty for other processes.
std::string advice_on_names(i32 pid);

}  // namespace pipex::pipeline
