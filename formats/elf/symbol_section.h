#pragma once
#include <functional>

#include "formats/elf/elf_file.h"
#include "formats/page_cache.h"

namespace pipex::formats {
struct ElfSymbol {
  u64 address = 0, size = 0;
  u32 name_offset = 0;
  u16 section = 0;
  u8 type = 0, binding = 0, visibility = 0;
};

// A .symtab or .dynsym, read in pieces so that its size costs no memory. Throws UnusableFile.
class SymbolSection {
 public:
  // Single symbols and names are read through `pages`, if given.
  SymbolSection(std::shared_ptr<const ElfFile> file, const ElfSection& table,
                PageCache* pages = nullptr);

  // Visits the symbols that name code or data of this file, with their indexes.
  void for_each_defined(const std::function<void(u32 index, const ElfSymbol&)>& visit) const;

  u64 size() const { return table_->size / entry_size_; }
  ElfSymbol at(u32 index) const;
  std::string name(const ElfSymbol& symbol) const;
  // The source file of a local symbol, as the compiler noted it. Empty if there is none.
  std::string source_file_of(u32 index) const;
  // Where the symbol's section ends.
  u64 end_of_section(const ElfSymbol& symbol) const;
  bool is_complete() const;  // A .dynsym lists only what the file exports.

 private:
  std::vector<ElfSymbol> read_piece(u64 first) const;
  void read(u64 offset, MutableBytes target) const;
  ElfSymbol decode(const std::byte* entry) const;
  bool is_defined(const ElfSymbol& symbol) const;

  std::shared_ptr<const ElfFile> file_;
  const ElfSection* table_;
  const ElfSection* names_ = nullptr;
  u64 entry_size_;
  PageCache* pages_;
  mutable std::optional<std::vector<u32>> file_symbols_;  // Listed when first needed.
};
}  // namespace pipex::formats
