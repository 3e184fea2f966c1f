#pragma once

#include <optional>

#include "pipeline/core/messages.h"
#include "pipeline/io/child_process.h"
#include "pipeline/io/interrupts.h"
#include "pipeline/io/output.h"

namespace pipex::pipeline {

// Whether standard output is a terminal, and the user has not turned colours off.
bool may_use_colour();

// Pipes terminal output through $PERF_PAGER, $PAGER or less. The destructor waits until the user
// quits the pager. Messages are held until then, since the pager would draw over them.
class Pager {
 public:
  Pager(Output& output, bool is_wanted, MemoryBudget& budget, Interrupts& interrupts,
        Messages& messages);
  ~Pager();

  // The pager's input, or the constructor's `output` if there is no pager.
  Output& output() { return paged_ ? *paged_ : unpaged_; }

 private:
  Output& unpaged_;
  Interrupts& interrupts_;
  Messages& messages_;
  std::optional<ChildProcess> pager_;
  std::optional<Output> paged_;
};

}  // namespace pipex::pipeline
