#pragma once

#include <algorithm>
#include <optional>

#include "formats/bytes.h"

namespace pipex::pipeline {

// A span of the stream's time.
struct Window {
  u64 number = 0, start = 0, end = 0;
  bool is_last = false;
  // For a live stream: added to a time, it gives about the time since 1970.
  u64 guessed_clock_offset = 0;
};

// Divides time into numbered windows of equal length, from the first time passed to `begin`.
class WindowClock {
 public:
  explicit WindowClock(u64 length) : length_(length) {}

  bool has_begun() const { return origin_.has_value(); }
  void begin(u64 time) { origin_ = origin_.value_or(time); }
  Window current() const {
    const u64 start = origin_.value_or(0) + number_ * length_;
    return {number_, start, saturating_add(start, length_)};
  }
  // Whether `time` is after the current window. A late event counts in the current window, since
  // its own is already closed.
  bool is_past(u64 time) const {
    return origin_ && time >= *origin_ && (time - *origin_) / length_ > number_;
  }
  void step() { ++number_; }
  void skip_to(u64 time) { number_ = std::max(number_, (time - *origin_) / length_); }

 private:
  u64 length_, number_ = 0;
  std::optional<u64> origin_;
};

}  // namespace pipex::pipeline
