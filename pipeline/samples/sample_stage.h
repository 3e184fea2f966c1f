#pragma once

#include <string_view>

#include "pipeline/samples/sample_batch.h"
#include "pipeline/stage.h"

namespace pipex::pipeline {

// One step of a chain of sample batches.
class SampleStage {
 public:
  // How `process` is called.
  enum class Runs : u8 {
    in_parallel,  // On any threads, for several batches at once.
    in_order,     // On any thread, for one batch after the other.
    // In order, on the reader thread. The tracked threads and maps then match the time of the
    // batch, and the batch has its `events`. The whole chain must drain before each change to that
    // state.
    on_main_thread,
  };

  struct Contract {
    std::string_view name;
    Runs runs;
  };

  // Thrown by `process` to get the batch again, in two halves.
  struct BatchTooLarge {};

  SampleStage() = default;
  SampleStage(const SampleStage&) = delete;
  SampleStage& operator=(const SampleStage&) = delete;
  virtual ~SampleStage() = default;

  virtual Contract contract() const = 0;

  // The part of the work that can run in parallel, however `process` runs. It comes first.
  virtual void prepare(SampleBatch& /*batch*/) {}
  virtual void process(SampleBatch& batch) = 0;

  // The same hooks as in Stage. They run on the reader thread, once all batches have passed the
  // chain. `before_change` is not called for Change::Kind::tasks.
  virtual void before_change(Change /*change*/) {}
  virtual void on_pause() {}
  virtual void on_window_end(const Window& /*window*/) {}
  virtual void on_end() {}
};

}  // namespace pipex::pipeline
