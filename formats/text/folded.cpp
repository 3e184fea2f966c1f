#include "formats/text/folded.h"

#include <algorithm>

#include "formats/text/escape.h"
#include "formats/text/lines.h"

namespace pipex::formats {

FoldedEntry FoldedEntry::parse(std::string_view line) {
  const auto blank = line.find_last_of(" \t");
  const auto weight =
      blank == std::string_view::npos ? std::nullopt : Decimal::parse(line.substr(blank + 1));
  const auto stack = trimmed(line.substr(0, blank));
  const bool is_marked = line.starts_with('#');
  // py-spy writes a weight alone for the samples that have no stack.
  if (const auto alone = Decimal::parse(line)) return {.kind = Kind::stack, .weight = *alone};
  if (!weight || stack.empty())
    return {.kind = is_marked || line.empty() ? Kind::comment : Kind::neither};
  // "# runs: 5" is a comment, but a command or a private method may start with '#'.
  const auto after_mark = line.find_first_not_of('#');
  if (is_marked && (line[after_mark] == ' ' || line[after_mark] == '\t'))
    return {.kind = Kind::comment};
  if (is_marked && stack.find(';') == std::string_view::npos)
    return {.kind = Kind::comment, .may_be_the_other = true};
  const auto inner_blank = stack.find_last_of(" \t");
  return {.kind = Kind::stack,
          .stack = stack,
          .weight = *weight,
          .may_be_the_other = is_marked,
          .ends_in_two_numbers = inner_blank != std::string_view::npos &&
                                 Decimal::parse(stack.substr(inner_blank + 1)).has_value()};
}

std::string_view without_annotation(std::string_view frame) {
  constexpr std::string_view kKinds = "kijw01";  // The last two are async-profiler's tiers.
  const bool is_marked = frame.size() > 4 && frame.ends_with(']') &&
                         frame.substr(frame.size() - 4, 2) == "_[" &&
                         kKinds.find(frame[frame.size() - 2]) != std::string_view::npos;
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
