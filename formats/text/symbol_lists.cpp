#include "formats/text/symbol_lists.h"

#include "formats/text/lines.h"
#include "formats/text/numbers.h"

namespace pipex::formats {
std::optional<KallsymsLine> KallsymsLine::parse(std::string_view line) {
  const auto address = parse_hex(take_word(line));
  const auto type = take_word(line);
  const auto name = take_word(line);
  if (!address || type.size() != 1 || name.empty()) return std::nullopt;
  return KallsymsLine{*address, type[0], name, line.starts_with('[') ? take_word(line) : ""};
}

bool KallsymsLine::names_code_or_data() const {
  return std::string_view("tTwWdDbB").find(type) != std::string_view::npos && name[0] != '$';
}

std::optional<PerfMapLine> PerfMapLine::parse(std::string_view line) {
  const auto start = parse_hex(take_word(line));
  const auto size = parse_hex(take_word(line));
  if (!start || !size || line.empty() || *start + *size < *start) return std::nullopt;
  return PerfMapLine{*start, *size, line};
}
}  // namespace pipex::formats
