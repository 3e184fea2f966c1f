#pragma once

#include "pipeline/profile/profile.h"
#include "pipeline/profile/reshaping.h"
#include "pipeline/samples/selection.h"

namespace pipex::pipeline {

// Reshapes a profile while it is being filled: each time before it is shrunk, and at the end. So
// patterns always see whole stacks, and the result is exact under any memory limit.
class Reshaper {
 public:
  // After reshaping, it keeps only the samples in the DSOs and functions of `symbol_filter`.
  Reshaper(Reshaping reshaping, Selection symbol_filter, bool keeps_stacks)
      : reshaping_(std::move(reshaping)),
        symbol_filter_(std::move(symbol_filter)),
        keeps_stacks_(keeps_stacks) {}

  // Entries that it has seen before stay as they are. Returns the new number of each entry.
  std::vector<u32> apply(Profile& profile);
  // Of the samples that it has kept.
  const SampleCounts& counts() const { return counts_; }

 private:
  Reshaping reshaping_;
  Selection symbol_filter_;
  bool keeps_stacks_;
  SampleCounts counts_;
};

}  // namespace pipex::pipeline
