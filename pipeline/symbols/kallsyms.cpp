#include "pipeline/symbols/kallsyms.h"

#include <algorithm>
#include <limits>

#include "formats/elf/demangle.h"
#include "formats/errors.h"
#include "formats/text/lines.h"
#include "formats/text/symbol_lists.h"
#include "pipeline/io/file_state.h"

namespace pipex::pipeline {
namespace {
// Hands on the symbols in pieces, and fills in the rest of `listing`.
void parse_kallsyms(int fd, const std::stop_token& stop, Kallsyms::Listing& listing,
                    const std::function<void(Kallsyms::Piece)>& take) {
  constexpr std::size_t kNameBytes = 2 * kMiB, kEntries = 64 * 1024;
  constexpr std::size_t kMostModules = 16384, kLongestModuleName = 256;
  Kallsyms::Piece piece;
  u64 name_bytes = 0;
  std::optional<u64> highest;
  const auto hand_on = [&] {
    // The kernel's own symbols come sorted, and those of modules follow.
    const auto unsorted = std::ranges::is_sorted_until(piece.entries, {}, &AddressEntry::start);
    std::ranges::stable_sort(unsorted, piece.entries.end(), {}, &AddressEntry::start);
    std::ranges::inplace_merge(piece.entries, unsorted, {}, &AddressEntry::start);
    if (!piece.entries.empty()) take(std::move(piece));
    piece = {};
  };
  formats::LineSplitter lines([&](std::string_view text) {
    const auto line = formats::KallsymsLine::parse(text);
    if (!line) return;
    if (line->name == "_text" || line->name == "_stext")
      listing.references.emplace(line->name, line->address);
    if (!line->names_code_or_data()) return;
    const auto module_name = line->module.substr(0, kLongestModuleName);
    auto module = listing.modules.find(module_name);
    if (module == listing.modules.end())
      module = listing.modules.emplace(module_name, listing.modules.size()).first;
    if (listing.modules.size() > kMostModules || name_bytes > std::numeric_limits<u32>::max())
      throw formats::UnusableFile("it is over the limits of 16384 modules and 4 GiB of names");
    if (piece.entries.size() == kEntries || piece.names.size() + line->name.size() >= kNameBytes)
      hand_on();
    // Untouched room is not resident, and growing by copying would double the peak.
    piece.entries.reserve(kEntries);
    piece.names.reserve(kNameBytes);
    piece.entries.push_back({line->address, module->second, static_cast<u32>(name_bytes)});
    piece.names.insert(piece.names.end(), line->name.begin(), line->name.end());
    piece.names.push_back('\0');
    name_bytes += line->name.size() + 1;
    highest = std::max(highest.value_or(0), line->address);
  });
  for_each_piece(fd, [&](std::string_view text) {
    if (stop.stop_requested()) throw formats::UnusableFile("no longer wanted");
    lines.feed(text);
  });
  lines.finish();
  hand_on();
  if (!highest) throw formats::UnusableFile("no line has the form \"ADDRESS TYPE NAME\"");
  if (*highest == 0)
    throw formats::UnusableFile("its addresses are hidden; see sysctl kernel.kptr_restrict");
}
}  // namespace

class Kallsyms::Table final : public SymbolTable {
 public:
  Table(std::shared_ptr<Kallsyms> kallsyms, u32 module)
      : kallsyms_(std::move(kallsyms)), module_(module) {}

  std::optional<u64> start_of(u64 address) const override {
    const auto entry = symbol_at(address);
    return entry && entry->size == module_ ? std::optional(entry->start) : std::nullopt;
  }
  std::string name_of(u64 address, bool demangle) const override {
    const auto entry = symbol_at(address);
    if (!entry) return "";
    const auto& starts = kallsyms_->name_starts_;
    const auto piece = std::ranges::upper_bound(starts, entry->ref) - starts.begin() - 1;
    const std::string name = text_at(kallsyms_->names_[piece], entry->ref - starts[piece]);
    return demangle ? formats::demangle(name) : name;
  }
  bool spill() override { return kallsyms_->spill(); }

 private:
  // A symbol ends where the next starts; the last of a module ends a page or two on, since the next
  // module may be far away.
  std::optional<AddressEntry> symbol_at(u64 address) const {
    std::vector<AddressEntry> room;
    const auto entries = kallsyms_->index_.preceding(address, 1, room);
    if (entries.empty()) return std::nullopt;
    const AddressEntry& entry = entries[0];
    const u64 offset = address - entry.start;
    if (offset < 8 * kKiB - (entry.start + 4095) % 4096 - 1) return entry;
    const auto next = kallsyms_->index_.following(address);
    return next && next->size == entry.size && offset < std::numeric_limits<u32>::max()
               ? std::optional(entry)
               : std::nullopt;
  }

  std::shared_ptr<Kallsyms> kallsyms_;
  u32 module_;
};

Kallsyms::Listing Kallsyms::Listing::read(int fd, u64 most_bytes, const std::stop_token& stop) {
  Listing listing;
  u64 bytes = 0;
  parse_kallsyms(fd, stop, listing, [&](Piece piece) {
    bytes += piece.names.size() + piece.entries.size() * sizeof(AddressEntry);
    if (bytes > most_bytes) throw formats::UnusableFile("too large to hold whole");
    listing.pieces.push_back(std::move(piece));
  });
  return listing;
}

Kallsyms::Kallsyms(const Storage& storage, Listing listing)
    : listing_(std::move(listing)), storage_(storage), index_(storage) {
  for (Piece& piece : std::exchange(listing_.pieces, {})) add(std::move(piece));
}

Kallsyms::Kallsyms(const Storage& storage, int fd) : Kallsyms(storage, Listing()) {
  storage.budget.make_room(storage.budget.quota(quotas::kGrowingTable));
  try {
    parse_kallsyms(fd, {}, listing_, [this](Piece piece) { add(std::move(piece)); });
  } catch (const NoRoomOnDisk& error) {
    // The kernel's own listing states no size.
    error.refuse("the kernel's symbols", std::max(file_state(fd).size, 2 * kUsualSize),
                 storage.budget);
  }
}

void Kallsyms::add(Piece piece) {
  name_starts_.push_back(names_.empty() ? 0 : name_starts_.back() + names_.back().size());
  names_.emplace_back(storage_, std::move(piece.names));
  index_.add_segment(std::move(piece.entries));
  storage_.keep_to_budget(name_starts_.back() + names_.back().size(), [this] { return spill(); });
}

bool Kallsyms::spill() {
  return index_.spill() && std::ranges::all_of(names_, &SpillableArray<char>::spill);
}

std::optional<u64> Kallsyms::reference(const std::string& name) const {
  const auto found = listing_.references.find(name);
  return found == listing_.references.end() ? std::nullopt : std::optional(found->second);
}

std::shared_ptr<SymbolTable> Kallsyms::table_of(std::shared_ptr<Kallsyms> kallsyms,
                                                const std::string& module) {
  const u32 number = kallsyms->listing_.modules.at(module);
  return std::make_shared<Table>(std::move(kallsyms), number);
}

}  // namespace pipex::pipeline
