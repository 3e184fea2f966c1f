#pragma once
#include <string>

#include "formats/bytes.h"

namespace pipex::pipeline {
enum class TimeOrigin : u8 { clock, first_line, previous_line };

// Turns the time of each line, in the order of printing, into the time to show.
class ShownTimes {
 public:
  struct Time {
    u64 nanoseconds = 0;
    bool is_negative = false;  // The record came too late to be put in order.
  };

  explicit ShownTimes(TimeOrigin origin) : origin_(origin) {}

  Time next(u64 time) {
    // Zero is the time of the records that perf makes up.
    if (origin_ == TimeOrigin::clock || time == 0) return {time};
    const u64 since = since_ == 0 ? time : since_;
    since_ = origin_ == TimeOrigin::first_line ? since : time;
    return time >= since ? Time{time - since} : Time{since - time, true};
  }

 private:
  TimeOrigin origin_;
  u64 since_ = 0;
};

// A time since 1970 in the local zone, in strftime's format.
std::string local_time_text(i64 seconds, const char* format);

// "2023-11-14 22:13:20.000123", in the local time zone.
class TimeOfDayText {
 public:
  explicit TimeOfDayText(bool has_nanoseconds) : has_nanoseconds_(has_nanoseconds) {}
  std::string of(u64 nanoseconds_since_1970);

 private:
  bool has_nanoseconds_;
  u64 second_ = 0;
  std::string second_text_;
};
}  // namespace pipex::pipeline
