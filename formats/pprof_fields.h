#pragma once

#include "formats/bytes.h"

namespace pipex::formats::pprof {

// The fields of profile.proto's outer message. Those of inner ones count up from one.
enum Field : u32 {
  kSampleType = 1,
  kSample,
  kMapping,
  kLocation,
  kFunction,
  kStringTable,
  kDropFrames,
  kKeepFrames,
  kTimeNanos,
  kDurationNanos,
  kPeriodType,
  kPeriod,
  kComment,
  kDefaultSampleType,
  kDocUrl
};

}  // namespace pipex::formats::pprof
