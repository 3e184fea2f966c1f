#pragma once
#include <optional>
#include <string_view>

#include "formats/bytes.h"

// Lines of the two text formats that list symbols. A line that does not parse gives nothing.
namespace pipex::formats {
// "ffffffff81000000 T name", perhaps followed by "[module]".
struct KallsymsLine {
  u64 address = 0;
  char type = 0;
  std::string_view name;
  std::string_view module;  // With its brackets.

  static std::optional<KallsymsLine> parse(std::string_view line);
  bool names_code_or_data() const;
};

// "START SIZE name" of /tmp/perf-PID.map.
struct PerfMapLine {
  u64 start = 0, size = 0;
  std::string_view name;

  static std::optional<PerfMapLine> parse(std::string_view line);
};
}  // namespace pipex::formats
