#pragma once
#include <string>
#include <string_view>

// Names come from recordings and binaries, so they may hold any bytes. These keep them text.
namespace pipex::formats {
// Valid UTF-8 with no control characters: any other byte becomes "\xNN".
std::string printable(std::string_view text);
// A quick test that `printable` would change nothing. It is false for any text that is not ASCII.
bool is_printable(std::string_view text);
// Printable, and safe inside XML text or a quoted attribute.
std::string xml_text(std::string_view text);
// Printable, with nothing that Markdown or HTML would act on, even in a table.
std::string markdown_text(std::string_view text);

// The number of characters in valid UTF-8, and the first `count` of them.
std::size_t character_count(std::string_view text);
std::string_view first_characters(std::string_view text, std::size_t count);
}  // namespace pipex::formats
