#pragma once

#include <string>

#include "formats/bytes.h"

namespace pipex::pipeline {

// These have three significant digits, as in "12.3 µs" and "1.50 MiB".
std::string duration_text(double nanoseconds);
inline std::string duration_text(u64 nanoseconds) {
  return duration_text(static_cast<double>(nanoseconds));
}
std::string size_text(double bytes);

}  // namespace pipex::pipeline
