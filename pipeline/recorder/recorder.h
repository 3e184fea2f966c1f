#pragma once

#include <atomic>

#include "pipeline/core/memory_budget.h"
#include "pipeline/core/messages.h"
#include "pipeline/core/thread_state.h"
#include "pipeline/io/interrupts.h"
#include "pipeline/recorder/perf_flags.h"
#include "pipeline/recorder/record_source.h"
#include "pipeline/recorder/recorded_command.h"
#include "pipeline/recorder/runtime_options.h"

namespace pipex::pipeline {

// Starts the command, records into a pipe, and answers signals. It leaves the recording to perf
// only where the flags need that.
class Recorder {
 public:
  using CommandOutput = RecordedCommand::Output;
  using Reading = RecordSource::Reading;

  struct Parts {
    Interrupts& interrupts;
    Messages& messages;
    MemoryBudget& budget;
  };
  struct Options {
    PerfFlags flags;
    Weighing weighing = Weighing::periods;
    std::vector<std::string> command = {};
    CommandOutput output = CommandOutput::kept;
    bool uses_perf = false, sets_runtime_options = true, is_quiet = false;
    bool is_recording_kept = false;  // If not, it is read once, while it is made.
  };

  // Throws, with how to mend it, if it cannot record.
  Recorder(const Parts& parts, const Options& options);
  ~Recorder();

  Input take_stream() { return source_->take_stream(); }
  bool is_unbuffered() const { return source_->is_unbuffered(); }
  std::pair<u64, u64> recorded_times() const { return {source_->start_time, source_->end_time}; }
  // Throws if the command could not be run, so that nothing replaces an earlier result.
  void check_start();
  // Once the stream has been read: returns the command's exit status. That is zero if the user's
  // own signal ended the command.
  [[nodiscard]] int finish(Reading reading = Reading::whole);

 private:
  std::unique_ptr<RecordSource> start_source(const Options& options);
  bool on_signal(int signal);

  Parts parts_;
  RuntimeOptions runtimes_;
  std::optional<RecordedCommand> command_;
  std::unique_ptr<RecordSource> source_;
  std::atomic<RecordSource*> started_source_ = nullptr;  // For the signal thread.
  std::atomic<int> first_signal_ = 0;
  bool has_finished_ = false;
  std::shared_ptr<void> listening_;  // Last, so that the listener goes before what it uses.
};

}  // namespace pipex::pipeline
