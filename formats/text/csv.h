#pragma once
#include <string>
#include <string_view>

namespace pipex::formats {
// Appends printable text as one cell of RFC 4180. Text that a spreadsheet would run as a formula
// gets an apostrophe before it.
void append_csv_text(std::string& out, std::string_view text);
}  // namespace pipex::formats
