#pragma once

#include <map>

#include "pipeline/binaries/jit_files.h"
#include "pipeline/processes/machine.h"
#include "pipeline/symbols/jit_code.h"

namespace pipex::pipeline {

// Finds generated code in all the perf maps and jitdumps that a process has, or has inherited.
class GeneratedCode {
 public:
  struct Found {
    JitCode* owner;
    u64 number;
  };

  GeneratedCode(const JitCode::Surroundings& surroundings, const u64& input_epoch)
      : around_(surroundings),
        input_epoch_(input_epoch),
        files_(surroundings.options, surroundings.recording, surroundings.host) {}

  // If not, only the process's anonymous code is worth a look.
  bool has_files(const Process& process) {
    JitSource& source = *process.jit;
    return source.has_files || (source.checked_in != input_epoch_ && look_for_files(source));
  }
  static bool has_jitdump(const Process& process);
  std::optional<Found> find(const Process& process, u64 address, u64 time);
  // Null if a jitdump gives none. It is good until the next call.
  const formats::FrameRule* rule_at(const Process& process, u64 address, u64 time,
                                    const formats::Abi& abi);

  // A perf map may be written only at exit, and only the exit shows whose it is. So a profile looks
  // again at the processes that were hit.
  struct Hit {
    std::shared_ptr<JitWriter> writer;
    std::shared_ptr<JitCode> with_gaps = nullptr;  // Set if some address had no name.
  };
  void note_hit(const Process& process, bool has_name);
  // Null if it was not hit, or if too many were.
  const Hit* hit_of(i32 pid) const;
  bool is_disproved(const Hit& hit) const { return files_.were_of_later_process(*hit.writer); }
  // What the perf map says now. Null if nothing; else good until the next call.
  const JitFunction* look_again(const Hit& hit, u64 address) const;

 private:
  bool look_for_files(JitSource& source);

  JitCode::Surroundings around_;
  const u64& input_epoch_;
  JitFiles files_;
  std::map<i32, Hit> hits_;
  std::map<std::array<u64, 3>, std::optional<formats::FrameRule>>
      rules_;  // By owner, function and address.
};

}  // namespace pipex::pipeline
