#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "pipeline/core/recent_cache.h"
#include "pipeline/recording/switch_sources.h"
#include "pipeline/samples/sample_stage.h"
#include "pipeline/samples/selection.h"
#include "pipeline/samples/thread_clocks.h"
#include "pipeline/samples/thread_snapshots.h"
#include "pipeline/symbols/locations.h"

namespace pipex::stages {

// Replaces the samples with ones whose period is a thread's off-CPU nanoseconds at that stack. For
// wall time it adds samples for the on-CPU nanoseconds too. Each sample has the thread's state.
class WaitWeigher final : public pipeline::SampleStage {
 public:
  struct Parts : pipeline::ThreadSnapshots::Parts {
    pipeline::Locations& locations;
    pipeline::MemoryBudget& budget;
    pipeline::Messages& messages;
  };

  struct Options {
    pipeline::Weighing weighing;
    const pipeline::Selection& selection;  // Only its times count. It must outlive the stage.
    bool lists_wakers = false;             // Emit the waker's sample before each wait.
    u64 time_quantum = 0;                  // If set, a wait is split at each multiple of it.
  };

  // Throws, here or while it reads, if the recording lacks the events that it needs.
  WaitWeigher(const Parts& parts, const Options& options);

  Contract contract() const override { return {"wait weigher", Runs::on_main_thread}; }

  void process(pipeline::SampleBatch& batch) override;
  void on_end() override;

 private:
  using Place = pipeline::ThreadClocks::Place;
  using Role = pipeline::SwitchSources::Role;
  using SchedulerFrames = std::array<u64, 6>;  // The start of a callchain, with its marker.

  void take_sample(const pipeline::Event& event, const pipeline::Sample& sample);
  void take_timed_sample(const pipeline::Event& event, const Place& place);
  void take_tracepoint(const pipeline::Event& event, const Place& place);
  void take_wake_up(const pipeline::Event& event, Place place);
  std::optional<i32> own_tid(i32 kernels_tid) const;
  void take_record(const pipeline::Event& event);
  void take_exec(const pipeline::Event& event);
  bool is_counted(i32 pid, i32 tid) const;
  bool waits_for_a_device(const pipeline::Sample& sample);
  void give(const Place& place, pipeline::ThreadState state, u64 nanoseconds,
            pipeline::ThreadClocks::Ending ending);
  pipeline::Sample& add_sample(const Place& place);
  void split_last_wait();
  void check_sources(bool has_ended) const;

  Parts parts_;
  Options options_;
  pipeline::SwitchSources sources_;
  bool has_switch_records_, takes_timed_waits_;
  pipeline::ThreadClocks clocks_;
  pipeline::ThreadSnapshots threads_;
  pipeline::SampleBatch* batch_ = nullptr;
  std::vector<pipeline::Sample> weighed_;  // They take the place of its samples.
  pipeline::RecentCache<SchedulerFrames, bool> device_waits_{16 * kKiB};
  // In a PID namespace, maps the tracepoints' global TIDs to the samples' TIDs.
  boost::unordered_flat_map<i32, i32> tids_in_namespace_;
  // Threads that were there before the recording, of which it is not known whether they ran.
  boost::unordered_flat_set<i32> older_threads_;
  bool is_of_whole_cpus_ = false, awaits_spans_ = true;
  u64 latest_ = 0, departures_ = 0;
};

}  // namespace pipex::stages
