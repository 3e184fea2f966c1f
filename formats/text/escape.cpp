#include "formats/text/escape.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>

#include "formats/bytes.h"

namespace pipex::formats {
namespace {
constexpr bool is_continuation(char c) { return (static_cast<u8>(c) & 0xc0) == 0x80; }
constexpr bool is_plain(char c) { return static_cast<u8>(c) >= 0x20 && static_cast<u8>(c) < 0x7f; }

// The length of the printable character at the start of `text`, or zero.
std::size_t printable_length(std::string_view text) {
  if (is_plain(text[0])) return 1;
  const char* end = text.data();
  // An invalid sequence gives a number above all characters. 0x80 to 0x9f are controls.
  const u32 code = boost::locale::utf::utf_traits<char>::decode(end, end + text.size());
  const bool is_shown = code >= 0xa0 && code <= 0x10ffff && code != 0xfffe && code != 0xffff;
  return is_shown ? static_cast<std::size_t>(end - text.data()) : 0;
}
}  // namespace

bool is_printable(std::string_view text) { return std::ranges::all_of(text, is_plain); }

std::string printable(std::string_view text) {
  if (is_printable(text)) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    result += length > 0 ? std::string(text.substr(0, length))
                         : fmt::format("\\x{:02x}", static_cast<u8>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string xml_text(std::string_view text) {
  using Entity = std::pair<char, std::string_view>;
  static constexpr std::array<Entity, 4> kEntities{
      {{'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}}};
  std::string result;
  for (const char c : printable(text)) {
    const auto entity = std::ranges::find(kEntities, c, &Entity::first);
    if (entity != kEntities.end()) {
      result += entity->second;
    } else {
      result += c;
    }
  }
  return result;
}

std::string markdown_text(std::string_view text) {
  // A code span shows all but '|' as it is, and also keeps "@name" from notifying anyone. Its fence
  // must be longer than any run of backticks inside.
  std::string result;
  std::string fence = "`";
  for (const char c : printable(text)) result += c == '|' ? "\\|" : std::string(1, c);
  while (result.find(fence) != std::string::npos) fence += '`';
  return fence.size() == 1 ? fmt::format("`{}`", result)
                           : fmt::format("{0} {1} {0}", fence, result);
}

std::size_t character_count(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_continuation(text[at]) && count-- == 0) return text.substr(0, at);
  }
  return text;
}
}  // namespace pipex::formats
