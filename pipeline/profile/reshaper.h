#pragma once

#include "pipeline/profile/pruning.h"
#include "pipeline/profile/reshaping.h"
#include "pipeline/profile/selection.h"

namespace pipex::pipeline {

// Reshapes a profile while it is being filled: each time before it is pruned, and at the end. So
// patterns always see whole stacks, and the result is exact under any memory limit.
class Reshaper {
 public:
  // Stands for a stack of which every frame is hidden.
  static constexpr std::string_view kHidden = "[hidden]";

  // With `places`, only samples in those DSOs and functions are kept, once they are reshaped.
  Reshaper(Reshaping reshaping, Selection places, bool keeps_stacks)
      : reshaping_(std::move(reshaping)), places_(std::move(places)), keeps_stacks_(keeps_stacks) {}

  // Changes how a profile is to be made, so that it comes out reshaped. Returns null, and changes
  // nothing, if there is nothing to do.
  static std::shared_ptr<Reshaper> take_part(const Reshaping& reshaping, Details& details,
                                             PruningRules& rules, Selection& selection);

  // Entries that it has seen before stay as they are. Returns the new number of each entry.
  std::vector<u32> apply(Profile& profile);
  // Of the samples that it has kept.
  const SampleCounts& counts() const { return counts_; }

 private:
  Reshaping reshaping_;
  Selection places_;
  bool keeps_stacks_;
  SampleCounts counts_;
};

}  // namespace pipex::pipeline
