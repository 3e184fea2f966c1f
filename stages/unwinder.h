#pragma once

#include <deque>

#include "pipeline/processes/task_lookup.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/unwind_job.h"

namespace pipex::stages {

// Replaces the user registers and the stack dump of each sample with an ordinary callchain, joined
// to its kernel frames. Stacks that end early are counted, for one warning.
//
// With workers, the stream waits here in jobs, and leaves in its order. All leave before tasks or
// maps change, so later stages see them as they were.
class Unwinder final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::UnwindRules& unwind_rules;
    pipeline::MemoryBudget& budget;
    pipeline::Messages& messages;
    pipeline::WorkerPool& workers;
  };
  // What to do about an architecture that cannot be unwound.
  enum class IfUnable : u8 { warn, refuse };

  explicit Unwinder(const Parts& parts, IfUnable if_unable = IfUnable::warn);
  PIPEX_RELEASED Unwinder(const Parts& parts, bool is_required);

  pipeline::Contract contract() const override {
    return {.name = "the unwinder",
            .needs = pipeline::Flow::tracked,
            .gives_at_most = pipeline::Flow::tracked};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void before_change(pipeline::Change change) override;
  void on_round() override;
  void on_pause() override;
  void on_end() override;

 private:
  using Job = pipeline::UnwindJob;
  struct Walked {
    pipeline::StackEnding ending;
    std::span<const u64> frames;
  };

  bool has_dump(const pipeline::Event& event) const;
  Job::Dump dump_of(const pipeline::Event& sample, const formats::SampleTail& tail);
  void take(const pipeline::Event& event, std::optional<Walked> walked = std::nullopt);
  void unwind(const pipeline::Event& sample, std::optional<Walked> walked);
  void hold(const pipeline::Event& event);
  Job& open_job() { return jobs_[(oldest_job_ + started_jobs_) % jobs_.size()]; }
  void start_job_if_full();
  void release(Job& job);
  void release_oldest();
  void release_all();
  void warn_of_short_stacks() const;

  Parts parts_;
  IfUnable if_unable_;
  pipeline::EventArena out_;
  std::vector<u64> chain_;
  Buffer record_;
  std::array<u64, 4> endings_{};  // By StackEnding.

  // A ring: the started jobs, then the one that is being filled. Empty without workers.
  std::deque<Job> jobs_;
  std::size_t oldest_job_ = 0, started_jobs_ = 0;
};

}  // namespace pipex::stages
