#pragma once

#include <functional>

#include "pipeline/io/worker_pool.h"

namespace pipex::pipeline {

// Gets the number of a part of the work, and of the slot that holds its result.
using PartStep = std::function<void(std::size_t part, std::size_t slot)>;

// Has the workers call `make` for each of `count` parts, and calls `take` for each on this thread,
// in order. At most `slots` parts are under way, so the caller needs room for that many results.
void run_in_order(WorkerPool& workers, std::size_t count, std::size_t slots, const PartStep& make,
                  const PartStep& take);

// Calls run(0) to run(count - 1), on any threads and in any order.
void run_in_parallel(WorkerPool& workers, std::size_t count,
                     const std::function<void(std::size_t part)>& run);

}  // namespace pipex::pipeline
