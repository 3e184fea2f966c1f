#include "pipeline/views/script/time_text.h"

#include <fmt/core.h>

#include <array>
#include <ctime>

namespace pipex::pipeline {
std::string TimeOfDayText::of(u64 nanoseconds_since_1970) {
  const u64 second = nanoseconds_since_1970 / 1'000'000'000;
  const u64 fraction = nanoseconds_since_1970 % 1'000'000'000;
  if (second != second_ || second_text_.empty()) {
    second_ = second;
    const auto moment = static_cast<std::time_t>(second);
    std::tm local{};
    ::localtime_r(&moment, &local);
    std::array<char, 32> text{};
    second_text_.assign(text.data(), std::strftime(text.data(), text.size(), "%F %T", &local));
  }
  return has_nanoseconds_ ? fmt::format("{}.{:09}", second_text_, fraction)
                          : fmt::format("{}.{:06}", second_text_, fraction / 1000);
}
}  // namespace pipex::pipeline
