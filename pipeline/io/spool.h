#pragma once

#include <memory>

#include "pipeline/core/memory_budget.h"
#include "pipeline/io/temporary_file.h"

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
  u64 most_in_memory_, size_ = 0;
  Buffer contents_;
  // libelf reads a file by its descriptor, from the start, so the scratch file cannot serve.
  std::shared_ptr<TemporaryFile> copy_;
};

}  // namespace pipex::pipeline
