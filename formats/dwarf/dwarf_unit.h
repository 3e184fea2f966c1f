#pragma once

#include <array>
#include <optional>

#include "formats/dwarf/section_cursor.h"

namespace pipex::formats {

// The debug sections of a binary, of a .dwo file or of a dwz file.
struct DwarfSections {
  // `suffix` is ".dwo" or empty.
  static DwarfSections of(const ElfFile& file, const std::string& suffix,
                          const PagedSection::Inflate& inflate);

  PagedSection info, abbreviations, strings, line_strings, string_offsets, addresses, ranges,
      range_lists, lines;
};

// A value as it is stored: a number, an offset or an index, as its form says.
struct DwarfValue {
  u16 form = 0;
  u64 number = 0;
};

// One debugging information entry, with the few attributes that bear on addresses and names.
struct DwarfEntry {
  enum Slot : u8 {
    kLowPc,
    kHighPc,
    kRanges,
    kName,
    kLinkageName,
    kOrigin,
    kSpecification,
    kCallFile,
    kCallLine,
    kDeclaredFile,
    kDeclaredLine,
    kSibling,
    kLines,
    kDirectory,
    kSplitName,
    kSplitId,
    kStringsBase,
    kAddressesBase,
    kRangeListsBase,
    kRangesBase,
    kLanguage,
    kIgnored
  };

  bool has(Slot slot) const { return (present >> slot & 1) != 0; }
  u64 number(Slot slot, u64 absent = 0) const { return has(slot) ? values[slot].number : absent; }

  u16 tag = 0;  // Zero ends a list of children.
  bool has_children = false;
  u32 present = 0;
  std::array<DwarfValue, kIgnored + 1> values;
};

// One unit of DWARF 2 to 5. It holds its abbreviations, and reads all else on demand. Throws
// UnusableFile.
class DwarfUnit {
 public:
  using VisitRange = std::function<void(u64 start, u64 end)>;
  struct Files {
    std::shared_ptr<const DwarfSections> own;
    std::shared_ptr<const DwarfSections> shared;  // From dwz; may be null.
  };
  struct Sizes {
    u16 version = 0;
    u8 offset = 4, address = 8;
  };

  // A split unit takes its addresses from its skeleton.
  DwarfUnit(PageCache& pages, Files files, u64 offset, const DwarfUnit* skeleton = nullptr);

  const DwarfSections& sections() const { return *files_.own; }
  u64 offset() const { return offset_; }
  u64 end() const { return end_; }
  const Sizes& sizes() const { return sizes_; }
  const DwarfEntry& root() const { return root_; }
  // What a skeleton and its split unit have in common.
  u64 split_id() const { return root_.number(DwarfEntry::kSplitId, split_id_); }
  u64 memory_use() const;

  // Where the root's children start.
  u64 first_child() const { return first_child_; }
  SectionCursor cursor_at(u64 offset) const { return {pages_, sections().info, offset}; }
  void read_entry(SectionCursor& cursor, DwarfEntry& entry);
  static DwarfValue read_value(SectionCursor& cursor, u16 form, const Sizes& sizes);
  // `inline_source` holds the text if the value has it in place.
  std::string text_of(DwarfValue value, const PagedSection& inline_source) const;
  std::string text_of(const DwarfEntry& entry, DwarfEntry::Slot slot) const {
    return entry.has(slot) ? text_of(entry.values[slot], sections().info) : "";
  }
  // The entry's code, without what the linker discarded.
  void for_each_range(const DwarfEntry& entry, const VisitRange& visit) const;

 private:
  struct Field {
    u16 form;
    DwarfEntry::Slot slot;
    i64 constant;
  };
  struct Abbreviation {
    u64 code;
    u16 tag;
    bool has_children;
    u32 first_field, end_field;
  };

  u64 read_header(SectionCursor& cursor);
  const Abbreviation& abbreviation(u64 code);
  void read_abbreviations_up_to(u64 code);
  u64 address_at(u64 index) const;
  u64 address_of(DwarfValue value) const;
  void read_old_ranges(u64 offset, const VisitRange& visit) const;
  void read_range_list(DwarfValue value, const VisitRange& visit) const;

  PageCache& pages_;
  Files files_;
  std::shared_ptr<const DwarfSections> binary_;  // Its own, unless it is split.
  u64 offset_, end_ = 0, first_child_ = 0, split_id_ = 0;
  Sizes sizes_;
  DwarfEntry root_;
  u64 base_address_ = 0, strings_base_ = 0, addresses_base_ = 0, range_lists_base_ = 0,
      ranges_base_ = 0;
  // Abbreviations are parsed on demand, since listing a unit needs only its root entry's.
  u64 next_abbreviation_ = 0;
  std::vector<Abbreviation> abbreviations_;  // By code.
  std::vector<Field> fields_;
};

}  // namespace pipex::formats
