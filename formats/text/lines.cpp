#include "formats/text/lines.h"

#include <algorithm>

#include "formats/errors.h"

namespace pipex::formats {
namespace {
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

void skip_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}
}  // namespace

std::string_view trimmed_end(std::string_view text, std::string_view blanks) {
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view trimmed(std::string_view text) {
  skip_blanks(text);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\ufeff";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string_view take_word(std::string_view& text) {
  skip_blanks(text);
  const auto word =
      text.substr(0, static_cast<std::size_t>(std::ranges::find_if(text, is_blank) - text.begin()));
  text.remove_prefix(word.size());
  skip_blanks(text);
  return word;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const auto end = std::min(text.find_first_of(separators), text.size());
    if (const auto part = trimmed(text.substr(0, end)); !part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

void LineSplitter::feed(std::string_view piece) {
  for (auto end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
    if (partial_.empty()) {
      deliver(piece.substr(0, end));
    } else {
      deliver(partial_.append(piece.substr(0, end)));
      partial_.clear();
    }
    piece.remove_prefix(end + 1);
  }
  if (partial_.append(piece).size() > kLongestLine) {
    throw UnusableFile("line " + std::to_string(line_number_ + 1) + " is over the limit of 4 MiB");
  }
}

void LineSplitter::finish() {
  if (!partial_.empty()) deliver(partial_, !partial_.ends_with('\r'));
  partial_.clear();
}

void LineSplitter::deliver(std::string_view line, bool is_unfinished) {
  line = without_byte_order_mark(line);
  ++line_number_;
  // A carriage return alone ends a line too.
  line = trimmed(line);
  for (auto end = line.find('\r'); end != std::string_view::npos; end = line.find('\r')) {
    visit_(trimmed(line.substr(0, end)));
    line.remove_prefix(end + 1);
    ++line_number_;
  }
  is_at_unfinished_line_ = is_unfinished;
  visit_(line);
}
}  // namespace pipex::formats
