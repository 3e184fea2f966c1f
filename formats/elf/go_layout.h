#pragma once

#include <optional>

#include "formats/dwarf/section_cursor.h"

namespace pipex::formats {

// The first words of the function tables of Go 1.16, 1.18 and 1.20.
constexpr u32 kGo116 = 0xfffffffa, kGo118 = 0xfffffff0, kGo120 = 0xfffffff1;

// Where a Go binary has its function table, and the address from which that counts functions. With
// cgo, C code comes first in the text section, so that section's start will not do.
struct GoLayout {
  PagedSection table;
  u64 text_start = 0;  // Zero for Go 1.16, whose table has whole addresses.

  // Nothing if the file is not of Go. Throws UnusableFile.
  static std::optional<GoLayout> of(const ElfFile& file);
};

}  // namespace pipex::formats
