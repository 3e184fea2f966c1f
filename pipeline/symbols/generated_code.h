#pragma once

#include <map>

#include "pipeline/binaries/jit_files.h"
#include "pipeline/processes/machine.h"
#include "pipeline/symbols/jit_code.h"

namespace pipex::pipeline {

// Finds generated code in all the perf maps and jitdumps that a process has, or has inherited.
// Its user holds the budget's lock.
class GeneratedCode {
 public:
  struct Found {
    JitCode* owner;
    u64 number;
  };

  explicit GeneratedCode(const JitCode::Parts& parts)
      : parts_(parts), files_(parts.options, parts.recording, parts.host) {}

  // The name of the module that holds a process's generated code, and back.
  static std::string module_name(i32 pid);
  static std::optional<i32> pid_of_module(std::string_view name);
  std::string shown_name(const JitFunction& function) const;

  std::optional<Found> find(JitSource& source, u64 address, u64 time);
  // Nothing if a jitdump gives none.
  std::optional<formats::FrameRule> rule_at(JitSource& source, u64 address, u64 time,
                                            const formats::Abi& abi);

  // A runtime may write its perf map only at exit, and only the exit time shows whether the file
  // belongs to the process. So a profile rechecks the sampled processes before it is written.
  struct Hit {
    std::shared_ptr<JitProcess> writer;
    std::shared_ptr<JitCode> with_gaps = nullptr;  // Set if some address had no name.
  };
  void note_hit(JitSource& source, bool has_name);
  // Null if it was not hit, or if too many were.
  const Hit* hit_of(i32 pid) const;
  bool is_disproved(const Hit& hit) const { return files_.were_of_later_process(*hit.writer); }
  // What the perf map says now. Null if nothing; else good until the next call.
  const JitFunction* look_again(const Hit& hit, u64 address) const;

 private:
  JitCode::Parts parts_;
  JitFiles files_;
  std::map<i32, Hit> hits_;
  std::map<std::array<u64, 3>, std::optional<formats::FrameRule>>
      rules_;  // By owner, function and address.
};

}  // namespace pipex::pipeline
