#pragma once
#include "formats/elf/symbol_section.h"
#include "pipeline/binaries/dso.h"
#include "pipeline/symbols/address_index.h"
#include "pipeline/symbols/symbol_table.h"

namespace pipex::pipeline {
// The symbols of one binary: its debug file's .symtab, else .gnu_debugdata; its own .symtab and
// .dynsym; and its PLT. Either file may be null.
class ElfSymbols final : public SymbolTable {
 public:
  // The index, in sorted segments.
  using Entries = std::vector<std::vector<AddressEntry>>;

  // `entries` spares reading them, if it is what `read_entries` gave for these files. Names are
  // read through `pages`, if given.
  ElfSymbols(const Storage& storage, ElfRef binary, const ElfRef& debug_file,
             std::optional<Entries> entries = std::nullopt, formats::PageCache* pages = nullptr);

  // For files without .gnu_debugdata. These touch nothing but the files.
  static u64 count_symbols(const ElfRef& binary, const ElfRef& debug_file);
  static Entries read_entries(const ElfRef& binary, const ElfRef& debug_file);

  std::optional<u64> start_of(u64 address) const override;
  std::string name_of(u64 address, bool demangle) const override;
  FunctionOrigin origin_of(u64 address, const std::string& name) const override;
  bool spill() override { return !holds_image_ && index_.spill(); }

  // Unlike `names_at`, this reads nothing from the files.
  bool has_aliases_at(u64 address) const { return aliases_at(address).size() > 1; }
  // All names of the symbol that holds the address, as they are spelled.
  std::vector<std::string> names_at(u64 address) const;
  // Whether local functions are listed too.
  bool is_complete() const;
  // Whether the address is in the no-ops between two functions, if all functions are listed.
  bool is_padding(u64 address) const;
  // The address of a label, such as the kernel's _text.
  std::optional<u64> find_label(std::string_view name) const;

 private:
  struct NamedSymbol {
    formats::ElfSymbol symbol;
    std::string name;
  };

  void add_packed_symbols(const Storage& storage);

  NamedSymbol read_symbol(const AddressEntry& entry) const;
  std::vector<AddressEntry> aliases_at(u64 address) const;
  std::string best_name(const std::vector<AddressEntry>& aliases, bool demangle) const;

  ElfRef binary_;
  std::vector<formats::SymbolSection> sections_;
  AddressIndex index_;
  bool holds_image_ = false;  // Of .gnu_debugdata, which only dropping the table frees.
  Charge charge_;
};
}  // namespace pipex::pipeline
