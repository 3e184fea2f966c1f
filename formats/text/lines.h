#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pipex::formats {
constexpr std::string_view kBlanks = " \t\r\n";

std::string_view trimmed_end(std::string_view text, std::string_view blanks = kBlanks);
std::string_view trimmed(std::string_view text);
// Removes the first blank-separated word from `text`, with the blanks around it, and returns it.
std::string_view take_word(std::string_view& text);
// What follows the first `label`, up to `end`. Empty if the text lacks the label.
std::string_view value_after(std::string_view text, std::string_view label, char end = '\n');
// The parts that are not empty, trimmed.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
// The text of each item, with commas between them.
std::string comma_list(const auto& items, auto text_of) {
  std::string list;
  for (const auto& item : items)
    list.append(list.empty() ? "" : ", ").append(std::invoke(text_of, item));
  return list;
}

// The first line, untrimmed. Like LineSplitter, it skips a UTF-8 BOM and accepts LF, CRLF or CR.
std::string_view first_line(std::string_view text);
// Removes a line and its break; false if no break is left. As their compilers do, Go and Rust files
// (by `path`) break only at LF, and other files also at a lone CR.
bool skip_line(std::string_view& text, std::string_view path);

// Cuts text that arrives in pieces into lines, without blanks at their ends.
class LineSplitter {
 public:
  using Visit = std::function<void(std::string_view line)>;
  static constexpr std::size_t kLongestLine = 4 << 20;

  explicit LineSplitter(Visit visit) : visit_(std::move(visit)) {}
  // Throws UnusableFile at a line over the limit.
  void feed(std::string_view piece);
  // Takes a last line that has no line break.
  void finish();
  bool has_unfinished_line() const { return !partial_.empty(); }
  // Whether the line that is being visited ends the text, with no line break.
  bool is_at_unfinished_line() const { return is_at_unfinished_line_; }
  std::size_t line_number() const { return line_number_; }

 private:
  void deliver(std::string_view text);

  Visit visit_;
  std::string partial_;
  std::size_t line_number_ = 0;
  bool is_at_unfinished_line_ = false;
};
}  // namespace pipex::formats
