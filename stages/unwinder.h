#pragma once

#include <atomic>

#include "pipeline/io/scratch_pool.h"
#include "pipeline/samples/sample_stage.h"
#include "pipeline/symbols/generated_code.h"
#include "pipeline/symbols/locations.h"
#include "pipeline/symbols/stack_walk.h"

namespace pipex::stages {

// Gives each sample its whole callchain: it walks a stack dump, and joins that to the kernel's
// frames. Stacks that end early are counted, for one warning.
class Unwinder final : public pipeline::SampleStage {
 public:
  struct Parts {
    pipeline::Recording& recording;
    pipeline::UnwindRules& unwind_rules;
    pipeline::GeneratedCode& generated_code;
    pipeline::Locations& locations;
    pipeline::MemoryBudget& budget;
    pipeline::Messages& messages;
  };

  enum class Purpose : u8 {
    // It also corrects chains from frame pointers and LBR. A dump that it cannot walk is a warning.
    naming,
    // The samples are written out without their dumps, so one that it cannot walk is an error.
    rewriting,
  };

  // With `marks_cut_stacks`, a stack that ends early gets the root [truncated].
  Unwinder(const Parts& parts, Purpose purpose, bool marks_cut_stacks)
      : parts_(parts), purpose_(purpose), marks_cut_stacks_(marks_cut_stacks) {}

  Contract contract() const override { return {"unwinder", Runs::in_parallel}; }

  void process(pipeline::SampleBatch& batch) override;
  void before_change(pipeline::Change change) override;
  void on_end() override;

 private:
  // What one thread needs.
  struct Scratch {
    explicit Scratch(pipeline::UnwindRules& all_rules) : rules(all_rules) {}

    pipeline::UnwindRules::View rules;
    std::vector<u64> chain;
    std::array<u64, pipeline::kStackEndings> endings{};  // By StackEnding.
  };

  enum class LinkRegister : u8 { none, powerpc, arm64 };

  LinkRegister link_register() const;
  bool complete(const pipeline::SampledThread& thread, pipeline::Sample& sample, LinkRegister link,
                Scratch& scratch) const;
  void unwind(const pipeline::SampledThread& thread, const pipeline::Sample& sample,
              const formats::SampleTail& tail, Scratch& scratch) const;
  void end_stack(pipeline::StackEnding ending, Scratch& scratch) const;
  bool starts_thread(const pipeline::SampledThread& thread, u64 address) const;
  void refuse_architecture(const formats::Registers& registers) const;
  void warn_of_short_stacks() const;

  Parts parts_;
  Purpose purpose_;
  bool marks_cut_stacks_;
  pipeline::ScratchPool<Scratch> scratch_;
  std::array<std::atomic<u64>, pipeline::kStackEndings> endings_{};  // By StackEnding.
  mutable std::atomic<bool> has_largest_dumps_ = false;
};

}  // namespace pipex::stages
