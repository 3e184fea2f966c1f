#pragma once

#include <deque>

#include "pipeline/processes/task_lookup.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/unwind_job.h"

namespace pipex::stages {

// Stands before the process tracker, and holds a few MiB of the ordered stream while workers walk
// its stack dumps. It hands the stream on as it came. The unwinder takes each walk that proves to
// have had the right maps, and does the others itself, so this stage changes no output.
class UnwindLookahead final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::UnwindRules& unwind_rules;
    pipeline::MemoryBudget& budget;
    pipeline::WorkerPool& workers;
  };

  UnwindLookahead(const Parts& parts, pipeline::CurrentUnwindJob& current);
  pipeline::Contract contract() const override {
    return {.name = "unwinding ahead", .gives_at_most = pipeline::Flow::records};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_round() override;
  void on_pause() override;
  void on_end() override;

 private:
  pipeline::UnwindJob& job(std::size_t place) { return jobs_[(oldest_ + place) % jobs_.size()]; }
  void hold(const pipeline::Event& event);
  void start_job_if_full();
  void release(pipeline::UnwindJob& done);
  void release_oldest();
  void release_all();

  Parts parts_;
  pipeline::CurrentUnwindJob& current_;
  std::size_t most_jobs_;
  // A ring: the started jobs, then the one that is being filled. Empty until there are dumps.
  std::deque<pipeline::UnwindJob> jobs_;
  std::size_t oldest_ = 0, started_ = 0;
};

}  // namespace pipex::stages
