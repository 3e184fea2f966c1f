#pragma once
#include <charconv>
#include <optional>
#include <string_view>

#include "formats/bytes.h"

namespace pipex::formats {
// The whole of `text` as a number, or nothing.
template <std::integral T>
std::optional<T> parse_number(std::string_view text, int base = 10) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Hexadecimal, with or without "0x".
inline std::optional<u64> parse_hex(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  return parse_number<u64>(text, 16);
}

// A finite number that is not negative.
inline std::optional<double> parse_amount(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value >= 0 && value < 1e300 ? std::optional(value) : std::nullopt;
}
}  // namespace pipex::formats
