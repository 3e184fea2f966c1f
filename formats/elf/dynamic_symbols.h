#pragma once

#include "formats/elf/elf_file.h"

namespace pipex::formats {

// For a file with no section headers: .dynstr and .dynsym, as its dynamic table at `offset` gives
// them, to follow the file's sections so far. Empty if the table is damaged.
std::vector<ElfSection> dynamic_symbol_sections(const ElfFile& file, u64 offset, u64 size);

}  // namespace pipex::formats
