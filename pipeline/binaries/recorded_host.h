#pragma once

#include <optional>

#include "pipeline/recording/recording.h"

namespace pipex::pipeline {

// Relates a recording to the machine that reads it: is it the same host, and how do the times of
// its records compare with the times of files? Wall times are nanoseconds since 1970.
class RecordedHost {
 public:
  explicit RecordedHost(const Recording& recording) : recording_(recording) {}

  bool is_another() const { return sameness() == Sameness::another; }
  // Record times can be compared with file times only if this is true.
  bool is_this_one() const { return sameness() == Sameness::same; }

  // Whether a wall time is surely after, or surely before, a record's time. A record with no time
  // describes what was there when the recording began.
  bool is_after(i64 wall_time, u64 record_time) const;
  bool is_before(i64 wall_time, u64 record_time) const;

 private:
  enum class Sameness : u8 { not_stated, same, another };
  struct Span {
    i64 earliest, latest;
  };
  Sameness sameness() const;
  // Bounds on a record's wall time, refined only as far as needed to compare it with `wall_time`.
  std::optional<Span> span_of(u64 record_time, i64 wall_time) const;

  const Recording& recording_;
  mutable Sameness sameness_ = Sameness::not_stated;
  mutable std::optional<i64> perf_clock_lead_;  // Over CLOCK_MONOTONIC.
  mutable bool has_measured_ = false;
};

}  // namespace pipex::pipeline
