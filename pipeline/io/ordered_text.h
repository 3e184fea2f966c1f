#pragma once

#include <functional>
#include <string>

#include "pipeline/io/output.h"
#include "pipeline/io/worker_pool.h"

namespace pipex::pipeline {

// Has the pool call format(0, text) to format(count - 1, text), each with an empty text, and writes
// the texts in that order. A few are held at a time, so each should be some tens of kilobytes.
void write_in_order(WorkerPool& pool, std::size_t count,
                    const std::function<void(std::size_t part, std::string& text)>& format,
                    Output& output);

}  // namespace pipex::pipeline
