#pragma once

#include <atomic>
#include "pipeline/io/input.h"

namespace pipex::pipeline {

// What writes a recording into a pipe: pipex itself, or perf. Its constructor throws, with how to
// mend it, if it cannot record.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  Input take_stream() { return std::move(stream_); }
  // Whether its records come soon after their time.
  virtual bool is_unbuffered() const = 0;
  // Asks it to write what it has, and to end. Safe from any thread.
  virtual void interrupt() = 0;
  // Throws, with the reason why it did not let the command run.
  [[noreturn]] virtual void explain_early_end() = 0;
  // Waits for its end, and passes on what it has to say. Throws if the recording is not whole,
  // unless the reader has given it up.
  enum class Reading : u8 { whole, given_up };
  virtual void finish(Reading reading) = 0;

  // When sampling began and ended, on CLOCK_MONOTONIC. Each is zero until it is known.
  std::atomic<u64> start_time = 0, end_time = 0;

 protected:
  void set_stream(UniqueFd read_end) {
    stream_.name = "the recording";
    stream_.state = file_state(read_end.get());
    stream_.file = std::move(read_end);
  }
  Input& stream() { return stream_; }

 private:
  Input stream_;
};

}  // namespace pipex::pipeline
