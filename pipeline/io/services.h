#pragma once

#include "pipeline/core/memory_budget.h"
#include "pipeline/core/messages.h"
#include "pipeline/io/worker_pool.h"

namespace pipex::pipeline {

// What all recordings and views of one program draw on.
struct Services {
  MemoryBudget& budget;
  Messages& messages;
  WorkerPool& workers;
};

}  // namespace pipex::pipeline
