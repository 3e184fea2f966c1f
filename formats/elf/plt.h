#pragma once
#include "formats/elf/elf_file.h"

namespace pipex::formats {
// A stub of the procedure linkage table, which has no symbol of its own.
struct PltStub {
  u64 start = 0, size = 0;
  u32 symbol = 0;    // An index in .dynsym, or zero for an indirect function,
  u64 resolver = 0;  // whose resolver is at this address.
};

// The section of stubs that holds an address, or null.
const ElfSection* find_plt_section(const ElfFile& file, u64 address);
// Throws UnusableFile.
std::optional<PltStub> find_plt_stub(const ElfFile& file, u64 address);
}  // namespace pipex::formats
