#include "pipeline/symbols/elf_symbols.h"

#include <elf.h>

#include <algorithm>
#include <tuple>

#include "formats/compression/inflate.h"
#include "formats/elf/demangle.h"
#include "formats/elf/plt.h"
#include "formats/errors.h"
#include "pipeline/core/backwards.h"
#include "pipeline/io/inflated.h"

namespace pipex::pipeline {
namespace {
// An entry's ref: the symbol's index, its section among ours, and whether its size was made up.
constexpr u32 kSectionShift = 29, kIndexMask = (1U << kSectionShift) - 1, kStretched = 1U << 31;
// How far back to look for a symbol that encloses smaller ones.
constexpr std::size_t kLookBack = 32;

using Sections = std::vector<formats::SymbolSection>;

u32 section_of(const AddressEntry& entry) { return (entry.ref & ~kStretched) >> kSectionShift; }

bool add_section(Sections& sections, const ElfRef& file, u32 type, formats::PageCache* pages) {
  const auto* table = file ? file->section_of_type(type) : nullptr;
  if (table != nullptr) sections.emplace_back(file, *table, pages);
  return table != nullptr;
}

template <class AddPacked>
void add_sections(Sections& sections, const ElfRef& binary, const ElfRef& debug_file,
                  formats::PageCache* pages, AddPacked add_packed) {
  // The binary's .symtab may be partly stripped. If the debug file's has the same size, it is a
  // duplicate and is skipped.
  const auto* own = binary ? binary->section_of_type(SHT_SYMTAB) : nullptr;
  const auto* apart = debug_file ? debug_file->section_of_type(SHT_SYMTAB) : nullptr;
  if (apart != nullptr && (own == nullptr || own->size != apart->size))
    add_section(sections, debug_file, SHT_SYMTAB, pages);
  add_section(sections, binary, SHT_SYMTAB, pages);
  if (apart == nullptr) add_packed();
  add_section(sections, binary, SHT_DYNSYM, pages);
}

u64 symbols_in(const Sections& sections) {
  u64 count = 0;
  for (const auto& section : sections) count += section.size();
  return count;
}

void for_each_segment(const Sections& sections,
                      const std::function<void(std::vector<AddressEntry>)>& take) {
  std::vector<AddressEntry> entries;
  for (u32 number = 0; number < sections.size(); ++number) {
    const auto& section = sections[number];
    entries.reserve(std::min<u64>(entries.size() + section.size(), AddressIndex::kSegmentSize));
    section.for_each_defined([&](u32 index, const formats::ElfSymbol& symbol) {
      if (index > kIndexMask) return;
      u64 size = symbol.size;
      if (size == 0) {
        // Past an exported label may lie any number of functions that .dynsym does not list.
        const u64 end = section.is_complete() ? section.end_of_section(symbol) : symbol.address + 1;
        size = end - std::min(end, symbol.address);
      }
      entries.push_back({symbol.address, static_cast<u32>(std::min<u64>(size, ~u32{0})),
                         index | number << kSectionShift | (symbol.size == 0 ? kStretched : 0)});
      if (entries.size() < AddressIndex::kSegmentSize) return;
      take(std::move(entries));
      entries = std::vector<AddressEntry>();
    });
  }
  take(std::move(entries));
}
}  // namespace

ElfSymbols::ElfSymbols(const Storage& storage, ElfRef binary, const ElfRef& debug_file,
                       std::optional<Entries> entries, formats::PageCache* pages)
    : binary_(std::move(binary)), index_(storage), charge_(storage.budget, Owner::dsos, 512) {
  add_sections(sections_, binary_, debug_file, pages, [&] { add_packed_symbols(storage); });
  if (entries) {
    for (auto& segment : *entries) index_.add_segment(std::move(segment));
    return;
  }
  // The entries, and room for sorting them.
  storage.budget.make_room(std::min<u64>(symbols_in(sections_), AddressIndex::kSegmentSize) *
                           sizeof(AddressEntry) * 2);
  for_each_segment(sections_, [this](std::vector<AddressEntry> segment) {
    index_.add_segment(std::move(segment));
  });
}

u64 ElfSymbols::count_symbols(const ElfRef& binary, const ElfRef& debug_file) {
  Sections sections;
  add_sections(sections, binary, debug_file, nullptr, [] {});
  return symbols_in(sections);
}

ElfSymbols::Entries ElfSymbols::read_entries(const ElfRef& binary, const ElfRef& debug_file) {
  Sections sections;
  add_sections(sections, binary, debug_file, nullptr, [] {});
  Entries entries;
  for_each_segment(sections, [&entries](std::vector<AddressEntry> segment) {
    std::ranges::stable_sort(segment, {}, &AddressEntry::start);
    entries.push_back(std::move(segment));
  });
  return entries;
}

void ElfSymbols::add_packed_symbols(const Storage& storage) {
  const auto* packed = binary_ ? binary_->section(".gnu_debugdata") : nullptr;
  if (packed == nullptr) return;
  storage.budget.make_room(
      std::min(storage.budget.quota(quotas::kInflatedFile), 16 * packed->size));
  try {
    const auto file = std::make_shared<formats::ElfFile>(inflate_file(
        formats::Packing::xz, binary_->source(), packed->offset, packed->size, storage.budget));
    if (add_section(sections_, file, SHT_SYMTAB, nullptr)) charge_.add(file->memory_use());
    holds_image_ = true;
  } catch (const formats::UnusableFile&) {
    // The file then counts as stripped, and the exported names still serve.
  }
}

ElfSymbols::NamedSymbol ElfSymbols::read_symbol(const AddressEntry& entry) const {
  const formats::SymbolSection& section = sections_[section_of(entry)];
  const formats::ElfSymbol symbol = section.at(entry.ref & kIndexMask);
  return {symbol, section.name(symbol)};
}

// Of the symbols that contain `address`, those with the highest start address.
std::vector<AddressEntry> ElfSymbols::aliases_at(u64 address) const {
  std::vector<AddressEntry> room;
  const auto entries = index_.preceding(address, kLookBack, room);
  std::vector<AddressEntry> aliases;
  std::optional<u32> seen_section;
  for (const AddressEntry& entry : backwards(entries)) {
    if (!aliases.empty() && entry.start != aliases[0].start) break;
    // A symbol with no size reaches to the next entry, so only the last at the last start counts.
    const bool reaches = entry.start == entries.back().start && seen_section != section_of(entry);
    seen_section = section_of(entry);
    if (entry.holds(address) && ((entry.ref & kStretched) == 0 || reaches))
      aliases.push_back(entry);
  }
  std::ranges::reverse(aliases);
  return aliases;
}

std::optional<u64> ElfSymbols::start_of(u64 address) const {
  if (const auto nearest = index_.find(address)) return nearest->start;
  if (const auto aliases = aliases_at(address); !aliases.empty()) return aliases[0].start;
  const auto stub = binary_ ? formats::find_plt_stub(*binary_, address) : std::nullopt;
  return stub ? std::optional(stub->start) : std::nullopt;
}

bool ElfSymbols::is_padding(u64 address) const {
  constexpr u64 kLargestAlignment = 64;
  // The bytes of the no-ops of x86 and arm64. No call, jump or return is made of these alone.
  constexpr std::string_view kPadding{"\x00\x03\x0f\x1f\x20\x2e\x40\x44\x66\x80\x84\x90\xcc\xd5",
                                      14};
  if (!binary_ || !is_complete()) return false;
  std::vector<AddressEntry> room;
  const auto before = index_.preceding(address, 1, room);
  const auto after = index_.following(address);
  if (before.empty() || !after || before[0].holds(address)) return false;
  const u64 start = before[0].start + before[0].size;
  if (after->start - start >= kLargestAlignment) return false;
  return std::ranges::any_of(binary_->sections(), [&](const formats::ElfSection& code) {
    if ((code.flags & SHF_EXECINSTR) == 0 || !code.holds(start) || !code.holds(after->start))
      return false;
    const Buffer gap = binary_->read_at_address(code, start, after->start - start);
    return formats::as_text(gap).find_first_not_of(kPadding) == std::string_view::npos;
  });
}

// perf's choice: not weak, then global, then fewer leading underscores, then longer, then earlier.
std::string ElfSymbols::best_name(const std::vector<AddressEntry>& aliases, bool demangle) const {
  std::string best;
  std::tuple<bool, bool, std::ptrdiff_t, std::size_t> best_rank;
  for (const AddressEntry& alias : aliases) {
    auto [symbol, name] = read_symbol(alias);
    if (demangle) name = formats::demangle(name);
    const auto underscores =
        std::ranges::find_if(name, [](char c) { return c != '_'; }) - name.begin();
    const std::tuple rank{symbol.binding != STB_WEAK, symbol.binding == STB_GLOBAL, -underscores,
                          name.size()};
    if (best.empty() || rank > best_rank) {
      best = std::move(name);
      best_rank = rank;
    }
  }
  return best;
}

std::string ElfSymbols::name_of(u64 address, bool demangle) const {
  if (const auto aliases = aliases_at(address); !aliases.empty())
    return best_name(aliases, demangle);
  const auto stub = binary_ ? formats::find_plt_stub(*binary_, address) : std::nullopt;
  if (!stub) return "";
  std::string name;
  if (stub->symbol == 0) {
    // Among a resolver's names, the one that programs call is the plainest.
    std::tuple<bool, std::size_t, bool, std::size_t> best_rank;
    for (const AddressEntry& alias : aliases_at(stub->resolver)) {
      const auto [symbol, own] = read_symbol(alias);
      const std::tuple rank{symbol.type != STT_GNU_IFUNC, own.find_first_not_of('_'),
                            symbol.binding == STB_WEAK, own.size()};
      if (!name.empty() && rank >= best_rank) continue;
      name = demangle ? formats::demangle(own) : own;
      best_rank = rank;
    }
  } else if (!sections_.empty() && !sections_.back().is_complete()) {
    name = sections_.back().name(sections_.back().at(stub->symbol));
    if (demangle) name = formats::demangle(name);
  }
  return name.empty() ? "" : name + "@plt";
}

FunctionOrigin ElfSymbols::origin_of(u64 address, const std::string& name) const {
  const std::vector<AddressEntry> aliases = aliases_at(address);
  for (const AddressEntry& alias : aliases) {
    std::string symbol = read_symbol(alias).name;
    if (aliases.size() == 1 || symbol == name || formats::demangle(symbol) == name)
      return {std::move(symbol),
              sections_[section_of(alias)].source_file_of(alias.ref & kIndexMask)};
  }
  return {};
}

std::vector<std::string> ElfSymbols::names_at(u64 address) const {
  std::vector<std::string> names;
  for (const AddressEntry& alias : aliases_at(address)) {
    std::string name = read_symbol(alias).name;
    if (!contains(names, name)) names.push_back(std::move(name));
  }
  return names;
}

bool ElfSymbols::is_complete() const { return !sections_.empty() && sections_[0].is_complete(); }

std::optional<u64> ElfSymbols::find_label(std::string_view name) const {
  std::optional<u64> found;
  if (!is_complete()) return found;
  sections_[0].for_each_defined([&](u32, const formats::ElfSymbol& symbol) {
    if (!found && (symbol.type == STT_NOTYPE || symbol.size == 0) &&
        sections_[0].name(symbol) == name)
      found = symbol.address;
  });
  return found;
}
}  // namespace pipex::pipeline
