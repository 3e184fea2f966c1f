#pragma once

#include <map>

#include "formats/text/lines.h"
#include "pipeline/io/files.h"
#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {

// Node reuses the addresses of code that it has freed, and its perf map does not say when. This
// copies each new line of the map into a jitdump, which has times. Node's own jitdump would be
// written into the working directory, with all of the code.
class PerfMapCopier {
 public:
  // Must tell the recording's reader that the process has this jitdump from this time on.
  using Announce = std::function<void(i32 pid, const std::string& jitdump, u64 time)>;

  // The jitdumps are removed at the end, unless a recording that names them is kept.
  PerfMapCopier(Announce announce, bool is_recording_kept)
      : announce_(std::move(announce)), is_recording_kept_(is_recording_kept) {}
  PerfMapCopier(const PerfMapCopier&) = delete;
  PerfMapCopier& operator=(const PerfMapCopier&) = delete;
  ~PerfMapCopier();

  // For a process that runs a program from this time on. It follows only Node.
  void note_process(i32 pid, u64 time);
  // Each new line is stamped with the time of the previous call, the earliest its code can have
  // run.
  void copy_new_lines();
  bool is_following() const { return !copies_.empty(); }

 private:
  struct Copy {
    u64 started_at = 0;
    UniqueFd map = {}, jitdump = {};
    std::string path = {};
    u64 size = 0, count = 0;  // Of the jitdump, and of its functions.
    std::optional<formats::LineSplitter> lines = {};
  };

  // Both return whether to go on following the process.
  bool copy_new_lines(i32 pid, Copy& copy);
  bool start(i32 pid, Copy& copy);
  void add_line(i32 pid, Copy& copy, std::string_view text) const;

  Announce announce_;
  bool is_recording_kept_;
  std::vector<std::string> temporary_paths_;
  std::map<i32, Copy> copies_;
  u64 last_time_ = monotonic_time();
};

}  // namespace pipex::pipeline
