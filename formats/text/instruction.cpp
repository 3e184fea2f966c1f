#include "formats/text/instruction.h"

#include <fmt/core.h>
#include <algorithm>

#include "formats/text/lines.h"
#include "formats/text/numbers.h"

namespace pipex::formats {

namespace {
// The last address in the text, with or without a label after it.
std::optional<Instruction::Target> take_target(std::string& text) {
  const std::size_t open = text.find(" <");
  const std::size_t close = text.rfind('>');
  const bool has_label = open != std::string::npos && close != std::string::npos && close > open;
  const std::size_t end = has_label ? open : text.size();
  const std::size_t start = text.find_last_of(" ,", end - 1) + 1;
  const std::string_view number = std::string_view(text).substr(start, end - start);
  const auto address = parse_hex(number);
  // With no symbols at all, a branch has a bare address as its only operand.
  const bool is_bare_branch =
      number.starts_with("0x") && text.find(',') == std::string::npos &&
      (text.starts_with("call") || text.starts_with('j') || text.starts_with('b'));
  if (!address || start == 0 || (!has_label && !is_bare_branch)) return std::nullopt;
  Instruction::Target target{*address, has_label ? text.substr(open + 2, close - open - 2) : "",
                             end};
  if (has_label) text.erase(open, close + 1 - open);
  return target;
}
}  // namespace

std::optional<Instruction> Instruction::parse(std::string_view line) {
  line = trimmed(line);
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto address = parse_number<u64>(line.substr(0, colon), 16);
  std::string_view rest = trimmed(line.substr(colon + 1));
  if (!address || rest.empty()) return std::nullopt;
  const std::string_view name = take_word(rest);
  Instruction instruction{*address,
                          rest.empty() ? std::string(name) : fmt::format("{:<6} {}", name, rest)};
  std::ranges::replace(instruction.text, '\t', ' ');
  instruction.target = take_target(instruction.text);
  return instruction;
}

}  // namespace pipex::formats
