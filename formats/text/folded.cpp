#include "formats/text/folded.h"

#include <algorithm>

#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"

namespace pipex::formats {
std::optional<FoldedLine> FoldedLine::parse(std::string_view line) {
  const auto blank = line.find_last_of(" \t");
  if (blank == std::string_view::npos) return std::nullopt;
  const auto weight = parse_number<u64>(line.substr(blank + 1));
  const auto stack = trimmed(line.substr(0, blank));
  return weight && !stack.empty() ? std::optional(FoldedLine{stack, *weight}) : std::nullopt;
}

std::string_view without_annotation(std::string_view frame) {
  const bool is_marked = frame.size() > 4 && (frame.ends_with("_[k]") || frame.ends_with("_[i]") ||
                                              frame.ends_with("_[j]") || frame.ends_with("_[w]"));
  return is_marked ? frame.substr(0, frame.size() - 4) : frame;
}

std::string folded_name(std::string_view name) {
  std::string text = printable(name);
  std::ranges::replace(text, ';', ':');
  return text;
}

std::string folded_command(std::string_view name) {
  std::string text = folded_name(name);
  std::ranges::replace(text, ' ', '_');
  return text;
}
}  // namespace pipex::formats
