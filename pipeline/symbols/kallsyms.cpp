#include "pipeline/symbols/kallsyms.h"

#include <algorithm>

#include "formats/elf/demangle.h"
#include "formats/errors.h"
#include "formats/text/lines.h"
#include "formats/text/symbol_lists.h"

namespace pipex::pipeline {
namespace {
// On entry each size holds the symbol's module. A symbol ends where the next starts; the last of a
// module ends a page or two on, since the next module may be far away.
void set_sizes(std::vector<AddressEntry>& entries) {
  for (std::size_t i = 0; i < entries.size(); ++i) {
    AddressEntry& entry = entries[i];
    const AddressEntry* next = i + 1 < entries.size() ? &entries[i + 1] : nullptr;
    u64 size = next != nullptr ? next->start - entry.start : ~u64{0};
    if (next == nullptr || next->size != entry.size)
      size = std::min(size, 8 * kKiB - (entry.start + 4095) % 4096 - 1);
    entry.size = static_cast<u32>(std::min<u64>(size, ~u32{0}));
  }
}
}  // namespace

class Kallsyms::Table final : public SymbolTable {
 public:
  Table(std::shared_ptr<Kallsyms> listing, u32 module)
      : listing_(std::move(listing)), module_(module) {}

  std::optional<u64> start_of(u64 address) const override {
    const auto entry = listing_->index_.find(address);
    if (!entry) return std::nullopt;
    std::vector<char> room;
    const auto module =
        formats::load<u16>(std::as_bytes(listing_->names_.view(entry->ref, 2, room)).data());
    return module == module_ ? std::optional(entry->start) : std::nullopt;
  }

  std::string name_of(u64 address, bool demangle) const override {
    const auto entry = listing_->index_.find(address);
    const std::string name = entry ? text_at(listing_->names_, entry->ref + 2) : "";
    return demangle ? formats::demangle(name) : name;
  }

  bool spill() override { return listing_->index_.spill() && listing_->names_.spill(); }

 private:
  std::shared_ptr<Kallsyms> listing_;
  u32 module_;
};

Kallsyms::Listing Kallsyms::Listing::read(int fd, u64 most_bytes, const std::stop_token& stop) {
  std::map<std::string, u64> references;
  std::map<std::string, u32, std::less<>> modules{{"", 0}};
  std::vector<AddressEntry> entries;
  std::vector<char> names;
  // Untouched room is not resident, and growing by copying would double the peak.
  entries.reserve(std::min(most_bytes, kUsualSize) / sizeof(AddressEntry));
  names.reserve(std::min(most_bytes, 2 * kUsualSize));
  formats::LineSplitter lines([&](std::string_view text) {
    const auto line = formats::KallsymsLine::parse(text);
    if (!line) return;
    if (line->name == "_text" || line->name == "_stext")
      references.emplace(line->name, line->address);
    if (!line->names_code_or_data()) return;
    auto module = modules.find(line->module);
    if (module == modules.end()) module = modules.emplace(line->module, modules.size()).first;
    if (names.size() + entries.size() * sizeof(AddressEntry) > most_bytes ||
        modules.size() > 0xffff) {
      throw formats::UnusableFile("too large for the memory limit");
    }
    entries.push_back({line->address, module->second, static_cast<u32>(names.size())});
    const auto tag = std::bit_cast<std::array<char, 2>>(static_cast<u16>(module->second));
    names.insert(names.end(), tag.begin(), tag.end());
    names.insert(names.end(), line->name.begin(), line->name.end());
    names.push_back('\0');
  });
  for_each_piece(fd, [&](std::string_view piece) {
    if (stop.stop_requested()) throw formats::UnusableFile("no longer wanted");
    lines.feed(piece);
  });
  lines.finish();
  if (entries.empty()) throw formats::UnusableFile("no line has the form \"ADDRESS TYPE NAME\"");
  // The kernel's own symbols come sorted, and those of modules follow.
  const auto unsorted = std::ranges::is_sorted_until(entries, {}, &AddressEntry::start);
  std::ranges::stable_sort(unsorted, entries.end(), {}, &AddressEntry::start);
  std::ranges::inplace_merge(entries, unsorted, {}, &AddressEntry::start);
  if (entries.back().start == 0)
    throw formats::UnusableFile("its addresses are hidden; see sysctl kernel.kptr_restrict");
  set_sizes(entries);
  return {std::move(references), std::move(modules), std::move(entries), std::move(names)};
}

Kallsyms::Kallsyms(const Storage& storage, Listing listing)
    : references_(std::move(listing.references)),
      modules_(std::move(listing.modules)),
      index_(storage),
      names_(storage, std::move(listing.names)) {
  index_.add_segment(std::move(listing.entries));
}

Kallsyms::Kallsyms(const Storage& storage, int fd)
    : Kallsyms(storage, [&] {
        const u64 most = storage.budget.share(shares::kKallsyms);
        storage.budget.make_room(std::min(most, kUsualSize));
        return Listing::read(fd, most);
      }()) {}

std::optional<u64> Kallsyms::reference(const std::string& name) const {
  const auto found = references_.find(name);
  return found == references_.end() ? std::nullopt : std::optional(found->second);
}

std::shared_ptr<SymbolTable> Kallsyms::table_of(std::shared_ptr<Kallsyms> listing,
                                                const std::string& module) {
  const u32 number = listing->modules_.at(module);
  return std::make_shared<Table>(std::move(listing), number);
}
}  // namespace pipex::pipeline
