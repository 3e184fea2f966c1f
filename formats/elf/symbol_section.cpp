#include "formats/elf/symbol_section.h"

#include <gelf.h>

#include <algorithm>

#include "formats/errors.h"

namespace pipex::formats {
namespace {
constexpr u64 kPiece = 4096;  // Symbols that are read at once.

template <class Raw, class Translate>
ElfSymbol decode_symbol(const ElfFile& file, const std::byte* bytes, Translate translate) {
  Raw entry{};
  std::memcpy(&entry, bytes, sizeof(entry));
  if (file.is_foreign()) {
    Elf_Data data{&entry, ELF_T_SYM, EV_CURRENT, sizeof(entry), 0, 0};
    translate(&data, &data, kHostIsBigEndian ? ELFDATA2LSB : ELFDATA2MSB);
  }
  const auto type = static_cast<u8>(GELF_ST_TYPE(entry.st_info));
  const u64 thumb_bit = file.machine() == EM_ARM && type == STT_FUNC ? 1 : 0;
  return {entry.st_value & ~thumb_bit,
          entry.st_size,
          entry.st_name,
          entry.st_shndx,
          type,
          static_cast<u8>(GELF_ST_BIND(entry.st_info)),
          static_cast<u8>(GELF_ST_VISIBILITY(entry.st_other))};
}
}  // namespace

SymbolSection::SymbolSection(std::shared_ptr<const ElfFile> file, const ElfSection& table,
                             PageCache* pages)
    : file_(std::move(file)),
      table_(&table),
      entry_size_(file_->is_64_bit() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym)),
      pages_(pages) {
  if (table.link >= file_->sections().size())
    throw UnusableFile("its symbol table has no string table");
  names_ = &file_->sections()[table.link];
}

void SymbolSection::read(u64 offset, MutableBytes target) const {
  pages_ != nullptr ? pages_->read(file_->shared_source(), offset, target)
                    : file_->source().read(offset, target);
}

ElfSymbol SymbolSection::decode(const std::byte* entry) const {
  return file_->is_64_bit() ? decode_symbol<Elf64_Sym>(*file_, entry, elf64_xlatetom)
                            : decode_symbol<Elf32_Sym>(*file_, entry, elf32_xlatetom);
}

std::vector<ElfSymbol> SymbolSection::read_piece(u64 first) const {
  std::vector<ElfSymbol> symbols(std::min(kPiece, size() - first));
  const Buffer entries =
      file_->source().read(table_->offset + first * entry_size_, symbols.size() * entry_size_);
  for (std::size_t i = 0; i < symbols.size(); ++i) symbols[i] = decode(&entries[i * entry_size_]);
  return symbols;
}

bool SymbolSection::is_defined(const ElfSymbol& symbol) const {
  if (symbol.name_offset == 0 || symbol.section == SHN_UNDEF) return false;
  const bool is_code_or_data =
      symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC || symbol.type == STT_OBJECT;
  if (!file_->has_section_headers()) return symbol.section < SHN_LORESERVE && is_code_or_data;
  if (symbol.section >= file_->sections().size()) return false;
  const auto& section = file_->sections()[symbol.section];
  if ((section.flags & SHF_ALLOC) == 0) return false;
  // lld puts a function's symbol on its PLT stub, with no size, so it would cover all later stubs.
  if (symbol.size == 0 && (section.name == ".iplt" || section.name == ".plt")) return false;
  // In a kernel module every section starts at address zero, and the map is that of .text.
  if (file_->is_relocatable() && section.name != ".text") return false;
  if (is_code_or_data) return true;
  if (symbol.type != STT_NOTYPE || symbol.visibility == STV_HIDDEN ||
      symbol.visibility == STV_INTERNAL)
    return false;
  if (section.name.find("text") == std::string::npos &&
      section.name.find("data") == std::string::npos)
    return false;
  const bool has_markers =
      file_->machine() == EM_ARM || file_->machine() == EM_AARCH64 || file_->machine() == EM_RISCV;
  return !has_markers || !name(symbol).starts_with('$');
}

void SymbolSection::for_each_defined(
    const std::function<void(u32, const ElfSymbol&)>& visit) const {
  for (u64 first = 0; first < size(); first += kPiece) {
    auto index = static_cast<u32>(first);
    for (const auto& symbol : read_piece(first)) {
      if (is_defined(symbol)) visit(index, symbol);
      ++index;
    }
  }
}

ElfSymbol SymbolSection::at(u32 index) const {
  if (index >= size()) throw UnusableFile("a symbol index is out of range");
  std::array<std::byte, sizeof(Elf64_Sym)> entry{};
  read(table_->offset + index * entry_size_, std::span(entry).first(entry_size_));
  return decode(entry.data());
}

std::string SymbolSection::name(const ElfSymbol& symbol) const {
  constexpr u64 kLongestName = 64 * kKiB;
  if (symbol.name_offset >= names_->size) return "";
  const u64 most = std::min(names_->size - symbol.name_offset, kLongestName);
  for (u64 length = 256;; length *= 16) {
    Buffer bytes(std::min(length, most));
    read(names_->offset + symbol.name_offset, bytes);
    const auto text = text_until_nul(bytes);
    if (text.size() < bytes.size() || length >= most) return std::string(text);
  }
}

// Each file's local symbols follow an STT_FILE symbol, and all of them precede the global ones.
std::string SymbolSection::source_file_of(u32 index) const {
  if (at(index).binding != STB_LOCAL) return "";
  if (!file_symbols_) {
    file_symbols_.emplace();
    for (u32 next = 0; next < size() && at(next).binding == STB_LOCAL;) {
      for (const ElfSymbol& symbol : read_piece(next)) {
        if (symbol.type == STT_FILE) file_symbols_->push_back(next);
        ++next;
      }
    }
  }
  const auto after = std::ranges::upper_bound(*file_symbols_, index);
  return after == file_symbols_->begin() ? "" : name(at(after[-1]));
}

u64 SymbolSection::end_of_section(const ElfSymbol& symbol) const {
  if (symbol.section >= file_->sections().size()) return symbol.address;
  const auto& section = file_->sections()[symbol.section];
  return section.address + section.size;
}

bool SymbolSection::is_complete() const { return table_->type == SHT_SYMTAB; }
}  // namespace pipex::formats
