#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "pipeline/processes/counter_deltas.h"
#include "pipeline/samples/sample_chain.h"
#include "pipeline/samples/thread_snapshots.h"

namespace pipex::stages {

// Collects sample records in batches, each with a snapshot of its thread, and sends them down a
// chain of sample stages that starts with a sample decoder. It passes no record on itself; any
// record stages after it get their records from a record encoder.
class SampleBatcher final : public pipeline::Stage {
 public:
  static constexpr std::string_view kName = "sample batcher";

  struct Parts : pipeline::ThreadSnapshots::Parts {
    pipeline::MemoryBudget& budget;
  };

  struct Options {
    bool splits_counters = true;  // A record with counter values becomes a sample for each counter.
    bool passes_rounds = false;   // The encoder hands them on, in their place among the records.
    bool holds_no_records = false;  // Each batch of records passes the chain before the next comes.
  };

  // The chain must have all its stages.
  SampleBatcher(const Parts& parts, const Options& options, pipeline::SampleChain& chain);

  pipeline::Contract contract() const override {
    return {kName, pipeline::Contract::Tracking::needed};
  }

  void on_batch(const pipeline::Batch& batch) override;
  void before_change(pipeline::Change change) override;
  void on_round() override;
  void on_pause() override;
  void on_window_end(const pipeline::Window& window) override;
  void on_end() override;

 private:
  void add_sample(const pipeline::Event& event);
  void split_by_counter(const pipeline::Event& event);
  u32 add_thread(const pipeline::Event& event);
  void hold(const pipeline::Event& event);
  // Whether a change to this process would affect the batches in flight.
  bool must_finish_before_change(i32 pid) const {
    return uses_main_thread_ || jit_pids_.contains(pid);
  }
  pipeline::SampleChain::BatchPointer take_batch();
  void finish();

  Parts parts_;
  Options options_;
  pipeline::SampleChain& chain_;
  bool uses_main_thread_;
  pipeline::ThreadSnapshots threads_;
  pipeline::CounterDeltas deltas_;
  pipeline::SampleChain::BatchPointer batch_;
  u64 most_bytes_, bytes_ = 0;
  // A hash cache of chunks that the current batch already holds.
  std::array<const pipeline::Chunk*, 256> held_chunks_{};
  // Processes whose JIT code the batches in flight may have sampled.
  boost::unordered_flat_set<i32> jit_pids_;
};

}  // namespace pipex::stages
