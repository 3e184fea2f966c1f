#include "formats/text/csv.h"

#include "formats/text/escape.h"

namespace pipex::formats {
void append_csv_text(std::string& out, std::string_view text) {
  const std::string shown = printable(text);  // It spells out tabs and line breaks.
  const std::size_t first = shown.find_first_not_of(' ');
  const bool is_formula = first != std::string::npos &&
                          std::string_view("=+-@").find(shown[first]) != std::string_view::npos;
  // Some spreadsheets also split at semicolons and blanks.
  const bool is_quoted = is_formula || shown.find_first_of(",\"; ") != std::string::npos;
  if (is_quoted) out += '"';
  if (is_formula) out += '\'';
  for (const char c : shown) out.append(c == '"' ? 2 : 1, c);
  if (is_quoted) out += '"';
}
}  // namespace pipex::formats
