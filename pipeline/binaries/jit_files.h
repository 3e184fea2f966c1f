#pragma once

#include <chrono>
#include <set>

#include "pipeline/binaries/symbol_options.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {

// Where the perf maps and jitdumps of a recording are. Copies in the build-id cache come first,
// since they are surely of this recording.
class JitFiles {
 public:
  JitFiles(const SymbolOptions& options, const Recording& recording)
      : options_(options), recording_(recording) {}

  // These are empty if there is no such file.
  std::string perf_map_of(i32 pid) const;
  std::string jitdump_of(i32 pid, const std::string& mapped_path) const;
  // Where an archive keeps these.
  std::string archived_perf_map(const std::string& archive, i32 pid) const;
  std::string archived_jitdump(const std::string& archive, const std::string& mapped_path) const;
  // A quick test, which does not look inside containers.
  bool may_have_perf_map(i32 pid);

 private:
  std::string folder_in(const std::string& archive) const;

  const SymbolOptions& options_;
  const Recording& recording_;
  std::set<i32> listed_pids_;
  std::optional<std::chrono::steady_clock::time_point> listed_at_;
};

}  // namespace pipex::pipeline
