#include "formats/dwarf/dwarf_package.h"

namespace pipex::formats {

// The index is a header; a hash table of IDs, and one of their rows; the kind of each column; and
// then a table of offsets, and one of sizes.
std::shared_ptr<DwarfSections> DwarfPackage::sections_of(PageCache& pages, u64 split_id) const {
  constexpr u64 kHeaderSize = 16, kMostColumns = 16;
  constexpr u64 kInfo = 1, kAbbreviations = 3, kStringOffsets = 6, kRangeLists = 8;
  const auto number = [&](u64 at, unsigned size) {
    return SectionCursor(pages, index_, at).number(size);
  };
  const bool is_version_5 = number(0, 2) == 5;
  const u64 columns = number(4, 4);
  const u64 rows = number(8, 4);
  const u64 slots = number(12, 4);
  if (columns > kMostColumns || slots > index_.size) SectionCursor::fail();
  u64 row = 0;
  for (u64 tries = 0, slot = split_id & (slots - 1); tries < slots;
       ++tries, slot = (slot + ((split_id >> 32) | 1)) & (slots - 1)) {
    const u64 found = number(kHeaderSize + 8 * slots + 4 * slot, 4);
    if (found != 0 && number(kHeaderSize + 8 * slot, 8) != split_id) continue;
    row = found;
    break;
  }
  if (row == 0) return nullptr;

  auto own = std::make_shared<DwarfSections>(whole_);
  const u64 kinds = kHeaderSize + 12 * slots;
  for (u64 column = 0; column < columns; ++column) {
    const u64 kind = number(kinds + 4 * column, 4);
    PagedSection* section = kind == kInfo                         ? &own->info
                            : kind == kAbbreviations              ? &own->abbreviations
                            : kind == kStringOffsets              ? &own->string_offsets
                            : kind == kRangeLists && is_version_5 ? &own->range_lists
                                                                  : nullptr;
    if (section == nullptr) continue;
    const u64 offset = number(kinds + 4 * (row * columns + column), 4);
    const u64 size = number(kinds + 4 * ((rows + row) * columns + column), 4);
    if (offset + size > section->size) SectionCursor::fail();
    section->offset += offset;
    section->size = size;
  }
  return own;
}

}  // namespace pipex::formats
