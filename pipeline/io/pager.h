#pragma once

#include <optional>

#include "pipeline/core/messages.h"
#include "pipeline/io/child_process.h"
#include "pipeline/io/interrupts.h"
#include "pipeline/io/output.h"

namespace pipex::pipeline {

// Whether standard output is a terminal, and the user has not turned colours off.
bool may_use_colour();

// Sends what is meant for a terminal through $PERF_PAGER, $PAGER or less. Its destructor waits
// until the user has left the pager, and so do messages, which the pager would draw over.
class Pager {
 public:
  Pager(Output& output, bool is_wanted, MemoryBudget& budget, Interrupts& interrupts,
        Messages& messages);
  ~Pager();

  // The given one, if there is no pager.
  Output& output() { return paged_ ? *paged_ : unpaged_; }

 private:
  Output& unpaged_;
  Interrupts& interrupts_;
  Messages& messages_;
  std::optional<ChildProcess> pager_;
  std::optional<Output> paged_;
};

}  // namespace pipex::pipeline
