#pragma once

#include <chrono>
#include <set>

#include "pipeline/binaries/jit_process.h"
#include "pipeline/binaries/recorded_host.h"
#include "pipeline/binaries/symbol_options.h"
#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {

// Where the perf maps and jitdumps of a recording are. Copies in the build-id cache come first,
// since they are surely of this recording. Any other file outside --symfs counts only if the
// process can have written it: on this host, while it lived, as its user, the reader or root.
class JitFiles {
 public:
  struct Found {
    std::string path;               // Empty if there is none to use.
    std::string_view problem = {};  // Why one that is there is not used.
  };
  static constexpr std::string_view kOfLaterProcess =
      "a later process wrote its perf map or jitdump";

  JitFiles(const SymbolOptions& options, const Recording& recording, const RecordedHost& host)
      : options_(options), recording_(recording), host_(host) {}

  Found perf_map_of(JitProcess& writer) const;
  Found jitdump_of(JitProcess& writer, const std::string& mapped_path) const;
  // Stores the process's UID in `writer`. The UID can be read only while the process runs.
  void note_user(JitProcess& writer) const;
  // Whether its files can grow no more.
  bool has_finished(const JitProcess& writer) const;
  // Whether the files used for this process were written after it exited, and so by a later process
  // with its PID. This is known only after its samples have been symbolized.
  bool were_of_later_process(const JitProcess& writer) const {
    return writer.end != 0 && writer.last_write != 0 &&
           host_.is_after(writer.last_write, writer.end);
  }
  // The mtime of the process's jitdump (its perf map if `jitdump` is empty), if that is after the
  // record time `time` and the process is gone. Only its exit time can show whether it wrote the
  // file.
  std::optional<i64> later_write(i32 pid, const std::string& jitdump, u64 time) const;
  static std::string perf_map_path(i32 pid);
  // Where an archive keeps these.
  std::string archived_perf_map(const std::string& archive, i32 pid) const;
  std::string archived_jitdump(const std::string& archive, const std::string& mapped_path) const;
  // A quick test, which does not look inside containers.
  bool may_have_perf_map(i32 pid);

 private:
  // The process that has a recorded PID now.
  struct PidUser {
    std::optional<RunningProcess> process;
    bool is_writer;  // It is the recorded one.
  };

  Found find(JitProcess& writer, std::initializer_list<std::string> trusted,
             std::initializer_list<std::string> others) const;
  std::string_view problem_with(const std::string& path, JitProcess& writer) const;
  PidUser user_of_pid(const JitProcess& writer) const;

  const SymbolOptions& options_;
  const Recording& recording_;
  const RecordedHost& host_;
  std::set<i32> listed_pids_;
  std::optional<std::chrono::steady_clock::time_point> listed_at_;
};

}  // namespace pipex::pipeline
