#pragma once

#include "pipeline/processes/task_lookup.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/generated_code.h"
#include "pipeline/symbols/unwind_job.h"

namespace pipex::stages {

// Replaces the user registers and the stack dump of each sample with an ordinary callchain, joined
// to its kernel frames. Stacks that end early are counted, for one warning.
class Unwinder final : public pipeline::Stage {
 public:
  struct Parts {
    pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::UnwindRules& unwind_rules;
    pipeline::GeneratedCode& generated_code;
    pipeline::MemoryBudget& budget;
    pipeline::Messages& messages;
  };
  // What to do about an architecture that cannot be unwound.
  enum class IfUnable : u8 { warn, refuse };

  // `ahead` leads to the walks of a lookahead before the tracker, if there is one.
  explicit Unwinder(const Parts& parts, IfUnable if_unable = IfUnable::warn,
                    const pipeline::CurrentUnwindJob* ahead = nullptr)
      : parts_(parts), if_unable_(if_unable), ahead_(ahead), out_(parts.budget) {}

  pipeline::Contract contract() const override {
    return {.name = "the unwinder",
            .needs = pipeline::Flow::tracked,
            .gives_at_most = pipeline::Flow::tracked};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void before_change(pipeline::Change change) override;

  void on_end() override;

 private:
  void unwind(const pipeline::Event& sample);
  void check_architecture(const formats::Registers& registers);
  void warn_of_short_stacks() const;

  Parts parts_;
  IfUnable if_unable_;
  const pipeline::CurrentUnwindJob* ahead_;
  pipeline::EventArena out_;
  std::vector<u64> chain_;
  Buffer record_;
  std::array<u64, 4> endings_{};  // By StackEnding.
};

}  // namespace pipex::stages
