#pragma once

#include <memory>

#include "formats/random_access.h"
#include "pipeline/core/memory_budget.h"

namespace pipex::pipeline {

// Gathers a file: in memory up to its memory quota, and beyond that in an unlinked file.
class Spool {
 public:
  explicit Spool(const MemoryBudget& budget)
      : most_in_memory_(budget.quota(quotas::kInflatedFile)) {}

  // Throws UnusableFile at 4 GiB, and if there is no room on disk.
  void append(Bytes piece);
  std::shared_ptr<formats::RandomAccess> finish();

 private:
  class TemporaryCopy;

  u64 most_in_memory_, size_ = 0;
  Buffer contents_;
  std::shared_ptr<TemporaryCopy> copy_;
};

}  // namespace pipex::pipeline
