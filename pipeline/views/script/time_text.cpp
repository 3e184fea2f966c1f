#include "pipeline/views/script/time_text.h"

#include <fmt/core.h>

#include <array>
#include <ctime>

namespace pipex::pipeline {
std::string local_time_text(i64 seconds, const char* format) {
  const std::time_t time = seconds;
  std::tm parts{};
  std::array<char, 64> text{};
  if (::localtime_r(&time, &parts) == nullptr) return "unknown";
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::string TimeOfDayText::of(u64 nanoseconds_since_1970) {
  const u64 second = nanoseconds_since_1970 / kSecond;
  const u64 fraction = nanoseconds_since_1970 % kSecond;
  if (second != second_ || second_text_.empty()) {
    second_ = second;
    second_text_ = local_time_text(static_cast<i64>(second), "%F %T");
  }
  return has_nanoseconds_ ? fmt::format("{}.{:09}", second_text_, fraction)
                          : fmt::format("{}.{:06}", second_text_, fraction / 1000);
}
}  // namespace pipex::pipeline
