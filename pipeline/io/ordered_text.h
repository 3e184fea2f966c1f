#pragma once

#include <functional>

#include "pipeline/io/output.h"
#include "pipeline/io/scratch_pool.h"
#include "pipeline/io/worker_pool.h"

namespace pipex::pipeline {

// Has the workers format the parts of a text, and writes them in order.
class OrderedText {
 public:
  // A part of about this size stays in a CPU's cache until it is written.
  static constexpr std::size_t kPartBytes = 256 * kKiB;

  using Format = std::function<void(std::size_t part, TextSink& text)>;

  // `parts_per_job` is how many parts are in flight per thread. Use more than two if the parts take
  // very unequal times.
  OrderedText(WorkerPool& workers, MemoryBudget& budget, Output& output,
              std::size_t parts_per_job = 2);

  // Calls format(0, text) to format(count - 1, text), on any threads, and returns once all is
  // written. A part that proves far too long to hold is formatted again, straight into the output.
  void write(std::size_t count, const Format& format);

 private:
  WorkerPool& workers_;
  Output& output_;
  std::size_t most_buffers_;
  ScratchPool<TextBuffer> buffers_;
  Charge charge_;
};

}  // namespace pipex::pipeline
