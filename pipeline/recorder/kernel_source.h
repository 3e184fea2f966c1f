#pragma once

#include <future>

#include "pipeline/recorder/perf_map_copier.h"
#include "pipeline/recorder/record_pump.h"
#include "pipeline/recorder/record_source.h"
#include "pipeline/recorder/recorded_command.h"

namespace pipex::pipeline {

// Records through perf_event_open, on a thread of its own, and writes what `perf record -o -`
// would.
class KernelSource final : public RecordSource {
 public:
  using OnStart = std::function<void(i32 pid)>;

  // `command` may be null. `on_start` runs on the recorder's thread, soon after a process has
  // started a program or a thread.
  KernelSource(const RecordRequest& request, RecordedCommand* command, OnStart on_start,
               MemoryBudget& budget, Messages& messages);
  ~KernelSource() override { abandon(); }

  bool is_unbuffered() const override { return true; }
  void interrupt() override;
  [[noreturn]] void explain_early_end() override;
  void finish(Reading reading) override;

 private:
  void abandon();
  void record();
  void begin();
  void add_blocked_threads(u64 start);
  void announce_jitdump(i32 pid, const std::string& path, u64 time) const;
  int poll_timeout_ms() const;
  bool follow();
  void end();
  void write(Bytes bytes) const;
  void write_mark(formats::RecordType type) const;

  RecordRequest request_;
  RecordedCommand* command_;
  Messages& messages_;
  EventPlan plan_;
  OpenEvents events_;
  PerfMapCopier perf_maps_{std::bind_front(&KernelSource::announce_jitdump, this),
                           request_.is_recording_kept};
  RecordPump pump_;
  UniqueFd pipe_, interrupted_, abandoned_;  // The last two are eventfds.
  std::future<void> recording_;
};

}  // namespace pipex::pipeline
