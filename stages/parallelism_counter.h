#pragma once

#include <queue>

#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/processes/task_lookup.h"
#include "pipeline/recording/switch_sources.h"
#include "pipeline/samples/sample_stage.h"

namespace pipex::stages {

// Sets each sample's count of threads that were running at its time. Switch records give the exact
// count. Without them, a thread counts as running for one sampling interval after each of its
// samples.
class ParallelismCounter final : public pipeline::SampleStage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
  };

  // For latency, it keeps only the samples of the clock or cycles event, except the idle task's,
  // and divides each period by the count. Throws if the recording lacks what it needs.
  ParallelismCounter(const Parts& parts, pipeline::Weighing weighing);

  Contract contract() const override {
    return {"parallelism counter",
            sources_.has_switch_records() ? Runs::on_main_thread : Runs::in_order};
  }

  void process(pipeline::SampleBatch& batch) override;

 private:
  void check_sources() const;
  bool follows_time(const pipeline::Sample& sample) const {
    return sources_.role_of_event(sample.event) == pipeline::SwitchSources::Role::on_cpu;
  }
  void follow_record(const pipeline::Event& event);
  std::size_t count_by_switches(const pipeline::Sample& sample,
                                const pipeline::SampledThread& thread);
  std::size_t count_by_samples(const pipeline::Sample& sample, i32 tid);

  Parts parts_;
  bool weighs_latency_;
  pipeline::SwitchSources sources_;
  std::size_t cpu_count_;
  // By thread, or by CPU where samples name it: until when it counts as running.
  boost::unordered_flat_map<i32, u64> running_;
  using Expiry = std::pair<u64, i32>;
  std::priority_queue<Expiry, std::vector<Expiry>, std::greater<>> expiries_;
  // The count at the latest sample of a thread that was already counted as running.
  std::size_t last_count_ = 0;
  u64 last_count_until_ = 0;
};

}  // namespace pipex::stages
