#pragma once

#include "pipeline/binaries/jit_files.h"
#include "pipeline/io/input.h"
#include "pipeline/io/services.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/recording/event_spool.h"
#include "pipeline/stage.h"

namespace pipex::stages {

// For output whose names cannot be corrected later. A process's perf map or jitdump may have been
// rewritten by a later process with the same PID, and only its exit time shows that. So this finds
// the exit before it passes the samples on: it reads a file a second time, and holds a pipe's
// events until the stream reaches the time at which the map was written.
class ExitFinder final : public pipeline::Stage {
 public:
  struct Parts {
    pipeline::Recording& recording;
    const pipeline::SymbolOptions& options;
    const pipeline::RecordedHost& host;
    const pipeline::Services& services;
    pipeline::ScratchFile& scratch;
  };

  ExitFinder(const Parts& parts, const pipeline::Input& input);
  pipeline::Contract contract() const override {
    return {"exit finder", pipeline::Contract::Tracking::invalidated};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_round() override;
  void on_silence(u64 nanoseconds) override;
  void on_end() override;

 private:
  void check_for_later_write(const pipeline::Event& event);
  void read_exits_from_file();
  void release();

  Parts parts_;
  const pipeline::Input& input_;
  pipeline::JitFiles files_;
  bool has_read_exits_ = false;
  std::optional<i64> awaited_write_;  // A wall time. Events are held while it is set.
  pipeline::EventSpool held_;
  pipeline::EventArena out_;
};

}  // namespace pipex::stages
