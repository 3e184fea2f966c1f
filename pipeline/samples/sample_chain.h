#pragma once

#include <list>

#include "pipeline/core/spinning.h"
#include "pipeline/io/worker_pool.h"
#include "pipeline/samples/sample_stage.h"

namespace pipex::pipeline {

// Owns the sample stages and runs batches through them on worker threads. A worker always takes the
// oldest runnable batch. A batch that reaches an in-order stage before its turn waits without
// blocking a thread. Only the reader thread may call these methods. When all workers are busy, it
// runs steps itself instead of waiting.
class SampleChain {
 public:
  using BatchPointer = std::unique_ptr<SampleBatch>;

  SampleChain(MemoryBudget& budget, WorkerPool& workers) : budget_(budget), workers_(workers) {}
  SampleChain(const SampleChain&) = delete;
  SampleChain& operator=(const SampleChain&) = delete;
  ~SampleChain() { abandon(); }

  template <class Kind, class... Arguments>
  Kind& add(Arguments&&... arguments) {
    auto stage = std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
    Kind& added = *stage;
    runs_.push_back(SampleStage::Runs::in_parallel);
    runs_.push_back(static_cast<SampleStage&>(added).contract().runs);
    stages_.push_back(std::move(stage));
    seconds_in_order_.push_back(0);
    return added;
  }
  const std::vector<std::unique_ptr<SampleStage>>& stages() const { return stages_; }
  bool uses_main_thread() const;
  // By stage, once the batches have passed: the CPU time of the work that had to be done in order.
  const std::vector<double>& seconds_in_order() const { return seconds_in_order_; }

  // How many bytes of records a batch should hold.
  u64 batch_bytes() const;
  BatchPointer new_batch();

  // These two throw what a stage has thrown, once all batches before that one have passed.
  // Returns as soon as there is room for another batch.
  void push(BatchPointer batch);
  // Returns when this batch, which may be null, and all before it have passed.
  void finish(BatchPointer batch);

  void free_spare_batches() { spare_.clear(); }
  // Waits for the steps that have begun, and starts no more.
  void abandon();

 private:
  struct Slot {
    BatchPointer batch;
    std::size_t step = 0;  // Each stage has two: `prepare` and `process`.
    bool is_running = false, waits_for_earlier = false;
    std::exception_ptr error = {};
  };
  using Slots = std::list<Slot>;
  using Lock = std::unique_lock<SpinningMutex<>>;
  // Which steps a thread takes.
  enum class Steps : u8 { of_workers, of_main_thread, all };

  template <class Visit>
  void for_each_ready(Steps steps, Visit visit);
  Slots::iterator next_ready(Steps steps);
  void run_step(Slots::iterator slot, Lock& lock);
  void wake_workers();
  void work(std::size_t task);
  void wait_until_at_most(std::size_t count, Lock& lock);

  MemoryBudget& budget_;
  WorkerPool& workers_;
  std::vector<std::unique_ptr<SampleStage>> stages_;
  std::vector<SampleStage::Runs> runs_;  // By step.
  std::vector<double> seconds_in_order_;
  std::vector<BatchPointer> spare_;

  SpinningMutex<> mutex_;  // For what follows.
  WaitableFlag main_thread_needed_;
  Slots slots_;              // The oldest first.
  std::vector<Task> tasks_;  // One for each worker.
  std::vector<std::size_t> idle_tasks_;
  std::size_t starting_tasks_ = 0;
  bool is_abandoned_ = false;
};

}  // namespace pipex::pipeline
