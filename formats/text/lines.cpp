#include "formats/text/lines.h"

#include <algorithm>
#include <boost/spirit/home/x3.hpp>

#include "formats/errors.h"

namespace pipex::formats {
namespace {
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

void skip_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

namespace x3 = boost::spirit::x3;

// A parser of one line and its line break.
auto line_parser(auto visit) {
  const auto action = [visit](auto& context) {
    visit(std::string_view(x3::_attr(context).begin(), x3::_attr(context).end()));
  };
  // The first range only makes the usual characters quick.
  const auto line = x3::raw[*(+x3::char_(' ', '~') | (x3::char_ - x3::eol))];
  return -x3::lit("\ufeff") >> line[action] >> -(x3::lit("\r\r\n") | x3::eol);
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

std::string_view take_word(std::string_view& text) {
  skip_blanks(text);
  const auto word =
      text.substr(0, static_cast<std::size_t>(std::ranges::find_if(text, is_blank) - text.begin()));
  text.remove_prefix(word.size());
  skip_blanks(text);
  return word;
}

std::string_view value_after(std::string_view text, std::string_view label, char end) {
  const auto at = text.find(label);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + label.size());
  return text.substr(0, text.find(end));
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

std::string_view first_line(std::string_view text) {
  std::string_view first;
  x3::parse(text.begin(), text.end(), line_parser([&](std::string_view line) { first = line; }));
  return first;
}

bool skip_line(std::string_view& text, std::string_view path) {
  const auto* next = text.begin();
  const bool has_break = path.ends_with(".go") || path.ends_with(".rs")
                             ? x3::parse(next, text.end(), x3::seek['\n'])
                             : x3::parse(next, text.end(), x3::seek[x3::eol]);
  text = {next, text.end()};
  return has_break;
}

void LineSplitter::feed(std::string_view piece) {
  if (const auto end = piece.find('\n'); !partial_.empty() && end != std::string_view::npos) {
    partial_.append(piece.substr(0, end + 1));
    piece.remove_prefix(end + 1);
    finish();
  }
  const std::size_t whole = piece.rfind('\n') + 1;
  deliver(piece.substr(0, whole));
  if (partial_.append(piece.substr(whole)).size() > kLongestLine) {
    throw UnusableFile("line " + std::to_string(line_number_ + 1) + " is over the limit of 4 MiB");
  }
}

void LineSplitter::finish() { deliver(std::exchange(partial_, {})); }

void LineSplitter::deliver(std::string_view text) {
  const auto visit = [&](std::string_view line) {
    ++line_number_;
    is_at_unfinished_line_ = line.end() == text.end();
    visit_(trimmed(line));
  };
  x3::parse(text.begin(), text.end(), *(!x3::eoi >> line_parser(visit)));
}
}  // namespace pipex::formats
