#pragma once

#include "pipeline/io/text_sink.h"
#include "pipeline/samples/sample_batch.h"

namespace pipex::pipeline {

// A way to print samples. Each thread that prints has one of its own.
class SampleFormat {
 public:
  SampleFormat() = default;
  SampleFormat(const SampleFormat&) = delete;
  SampleFormat& operator=(const SampleFormat&) = delete;
  virtual ~SampleFormat() = default;

  // Comes before samples of a batch. `serial` tells it from the batches before.
  virtual void start(const SampleBatch& batch, u64 serial) = 0;
  // Whether the samples of this event have anything to print.
  virtual bool prints(u16 /*event*/) { return true; }
  virtual void write(const SampleBatch& batch, const Sample& sample, TextSink& text) = 0;
  // For a record that is no sample. It runs on the thread that reads.
  virtual void write_record(const Event& /*record*/, TextSink& /*text*/) {}
  // For when events may have been added or renamed.
  virtual void forget_events() = 0;
};

}  // namespace pipex::pipeline
