#include "formats/dwarf/dwarf_unit.h"

#include <dwarf.h>
#include <algorithm>

#include "formats/errors.h"

namespace pipex::formats {
namespace {
DwarfEntry::Slot slot_of_attribute(u64 name) {
  using SlotOfName = std::pair<u64, DwarfEntry::Slot>;
  static constexpr auto kSlots = std::to_array<SlotOfName>({
      {DW_AT_low_pc, DwarfEntry::kLowPc},
      {DW_AT_high_pc, DwarfEntry::kHighPc},
      {DW_AT_ranges, DwarfEntry::kRanges},
      {DW_AT_name, DwarfEntry::kName},
      {DW_AT_linkage_name, DwarfEntry::kLinkageName},
      {DW_AT_MIPS_linkage_name, DwarfEntry::kLinkageName},
      {DW_AT_abstract_origin, DwarfEntry::kOrigin},
      {DW_AT_specification, DwarfEntry::kSpecification},
      {DW_AT_call_file, DwarfEntry::kCallFile},
      {DW_AT_call_line, DwarfEntry::kCallLine},
      {DW_AT_decl_file, DwarfEntry::kDeclaredFile},
      {DW_AT_decl_line, DwarfEntry::kDeclaredLine},
      {DW_AT_sibling, DwarfEntry::kSibling},
      {DW_AT_stmt_list, DwarfEntry::kLines},
      {DW_AT_comp_dir, DwarfEntry::kDirectory},
      {DW_AT_dwo_name, DwarfEntry::kSplitName},
      {DW_AT_GNU_dwo_name, DwarfEntry::kSplitName},
      {DW_AT_GNU_dwo_id, DwarfEntry::kSplitId},
      {DW_AT_str_offsets_base, DwarfEntry::kStringsBase},
      {DW_AT_addr_base, DwarfEntry::kAddressesBase},
      {DW_AT_GNU_addr_base, DwarfEntry::kAddressesBase},
      {DW_AT_rnglists_base, DwarfEntry::kRangeListsBase},
      {DW_AT_GNU_ranges_base, DwarfEntry::kRangesBase},
      {DW_AT_language, DwarfEntry::kLanguage},
  });
  const auto found = std::ranges::find(kSlots, name, &SlotOfName::first);
  return found != kSlots.end() ? found->second : DwarfEntry::kIgnored;
}

bool is_address_index(u16 form) {
  return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
         (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

// Linkers leave the code that they discard at the first two addresses, or the last two.
bool is_discarded(u64 address, u8 address_size) {
  return address <= 1 || address >= (~u64{0} >> (64 - 8 * address_size)) - 1;
}
}  // namespace

DwarfSections DwarfSections::of(const ElfFile& file, const std::string& suffix,
                                const PagedSection::Inflate& inflate) {
  const auto named = [&](const char* name) {
    return PagedSection::of(file, name + suffix, inflate);
  };
  return {named(".debug_info"),     named(".debug_abbrev"),      named(".debug_str"),
          named(".debug_line_str"), named(".debug_str_offsets"), named(".debug_addr"),
          named(".debug_ranges"),   named(".debug_rnglists"),    {}};
}

DwarfUnit::DwarfUnit(PageCache& pages, Files files, u64 offset, const DwarfUnit* skeleton)
    : pages_(pages),
      files_(std::move(files)),
      binary_(skeleton != nullptr ? skeleton->files_.own : files_.own),
      offset_(offset) {
  SectionCursor cursor = cursor_at(offset);
  next_abbreviation_ = read_header(cursor);
  if (cursor.position() < end_) read_entry(cursor, root_);
  first_child_ = cursor.position();
  // Where no base is stated, a table starts after its section's header.
  const u64 length_size = sizes_.offset == 8 ? 12 : 4;
  strings_base_ = root_.number(DwarfEntry::kStringsBase, sizes_.version >= 5 ? length_size + 4 : 0);
  range_lists_base_ = root_.number(DwarfEntry::kRangeListsBase, length_size + 8);
  if (skeleton != nullptr) {
    addresses_base_ = skeleton->addresses_base_;
    base_address_ = skeleton->base_address_;
    ranges_base_ = skeleton->root_.number(DwarfEntry::kRangesBase);
    return;
  }
  addresses_base_ = root_.number(DwarfEntry::kAddressesBase);
  if (root_.has(DwarfEntry::kLowPc)) base_address_ = address_of(root_.values[DwarfEntry::kLowPc]);
}

// Returns where the abbreviations are.
u64 DwarfUnit::read_header(SectionCursor& cursor) {
  const auto length = cursor.length();
  end_ = length.end;
  sizes_.offset = length.offset_size;
  sizes_.version = static_cast<u16>(cursor.number(2));
  if (sizes_.version < 2 || sizes_.version > 5)
    throw UnusableFile("its debug data is of the unknown version " +
                       std::to_string(sizes_.version));
  const u8 kind = sizes_.version >= 5 ? cursor.byte() : u8{DW_UT_compile};
  if (sizes_.version >= 5) sizes_.address = cursor.byte();
  const u64 abbreviations = cursor.number(sizes_.offset);
  if (sizes_.version < 5) sizes_.address = cursor.byte();
  if (sizes_.address != 4 && sizes_.address != 8) SectionCursor::fail();
  if (kind == DW_UT_skeleton || kind == DW_UT_split_compile) split_id_ = cursor.number(8);
  if (kind == DW_UT_type || kind == DW_UT_split_type) cursor.skip(8 + sizes_.offset);
  return abbreviations;
}

u64 DwarfUnit::memory_use() const {
  return sizeof(*this) + abbreviations_.capacity() * sizeof(Abbreviation) +
         fields_.capacity() * sizeof(Field);
}

void DwarfUnit::read_abbreviations_up_to(u64 code) {
  constexpr std::size_t kMostAbbreviations = 32768, kMostFields = 131072;
  SectionCursor cursor(pages_, sections().abbreviations, next_abbreviation_);
  for (Abbreviation next{}; next.code != code;) {
    next = {cursor.unsigned_leb(), static_cast<u16>(cursor.unsigned_leb()), cursor.byte() != 0,
            static_cast<u32>(fields_.size()), 0};
    if (next.code == 0 || next.tag == 0) SectionCursor::fail();
    for (;;) {
      const u64 name = cursor.unsigned_leb();
      const auto form = static_cast<u16>(cursor.unsigned_leb());
      if (name == 0 && form == 0) break;
      fields_.push_back({form, slot_of_attribute(name),
                         form == DW_FORM_implicit_const ? cursor.signed_leb() : 0});
      if (fields_.size() > kMostFields) SectionCursor::fail();
    }
    if (abbreviations_.size() == kMostAbbreviations) SectionCursor::fail();
    next.end_field = static_cast<u32>(fields_.size());
    abbreviations_.insert(
        std::ranges::upper_bound(abbreviations_, next.code, {}, &Abbreviation::code), next);
    next_abbreviation_ = cursor.position();
  }
}

const DwarfUnit::Abbreviation& DwarfUnit::abbreviation(u64 code) {
  // Compilers number them from one.
  if (code <= abbreviations_.size() && abbreviations_[code - 1].code == code) [[likely]]
    return abbreviations_[code - 1];
  if (!std::ranges::binary_search(abbreviations_, code, {}, &Abbreviation::code))
    read_abbreviations_up_to(code);
  return *std::ranges::lower_bound(abbreviations_, code, {}, &Abbreviation::code);
}

void DwarfUnit::read_entry(SectionCursor& cursor, DwarfEntry& entry) {
  const u64 code = cursor.unsigned_leb();
  entry.tag = 0;
  entry.has_children = false;
  entry.present = 0;
  if (code == 0) return;
  const Abbreviation& shape = abbreviation(code);
  entry.tag = shape.tag;
  entry.has_children = shape.has_children;
  for (u32 index = shape.first_field; index < shape.end_field; ++index) {
    const Field& field = fields_[index];
    entry.present |= 1U << field.slot;
    entry.values[field.slot] = field.form == DW_FORM_implicit_const
                                   ? DwarfValue{field.form, static_cast<u64>(field.constant)}
                                   : read_value(cursor, field.form, sizes_);
  }
}

DwarfValue DwarfUnit::read_value(SectionCursor& cursor, u16 form, const Sizes& sizes) {
  if (form == DW_FORM_indirect) form = static_cast<u16>(cursor.unsigned_leb());
  const auto skipped = [&](u64 size) {
    cursor.skip(size);
    return DwarfValue{form, 0};
  };
  switch (form) {
    case DW_FORM_flag_present:
      return {form, 1};
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
      return {form, cursor.byte()};
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
      return {form, cursor.number(2)};
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
      return {form, cursor.number(3)};
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
    case DW_FORM_ref_sup4:
      return {form, cursor.number(4)};
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
      return {form, cursor.number(8)};
    case DW_FORM_addr:
      return {form, cursor.number(sizes.address)};
    case DW_FORM_ref_addr:
      return {form, cursor.number(sizes.version == 2 ? sizes.address : sizes.offset)};
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
    case DW_FORM_GNU_ref_alt:
      return {form, cursor.number(sizes.offset)};
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
      return {form, cursor.unsigned_leb()};
    case DW_FORM_sdata:
      return {form, static_cast<u64>(cursor.signed_leb())};
    case DW_FORM_string: {
      const u64 start = cursor.position();
      while (cursor.byte() != 0) continue;
      return {form, start};
    }
    case DW_FORM_data16:
      return skipped(16);
    case DW_FORM_block1:
      return skipped(cursor.byte());
    case DW_FORM_block2:
      return skipped(cursor.number(2));
    case DW_FORM_block4:
      return skipped(cursor.number(4));
    case DW_FORM_block:
    case DW_FORM_exprloc:
      return skipped(cursor.unsigned_leb());
    default:
      throw UnusableFile("its debug data has the unknown form " + std::to_string(form));
  }
}

std::string DwarfUnit::text_of(DwarfValue value, const PagedSection& inline_source) const {
  const auto text_in = [this](const PagedSection& section, u64 offset) {
    return SectionCursor(pages_, section, offset).text();
  };
  switch (value.form) {
    case DW_FORM_string:
      return text_in(inline_source, value.number);
    case DW_FORM_strp:
      return text_in(sections().strings, value.number);
    case DW_FORM_line_strp:
      return text_in(sections().line_strings, value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
      return files_.shared ? text_in(files_.shared->strings, value.number) : "";
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
      return text_in(sections().strings, SectionCursor(pages_, sections().string_offsets,
                                                       strings_base_ + value.number * sizes_.offset)
                                             .number(sizes_.offset));
    default:
      return "";
  }
}

u64 DwarfUnit::address_at(u64 index) const {
  return SectionCursor(pages_, binary_->addresses, addresses_base_ + index * sizes_.address)
      .number(sizes_.address);
}

u64 DwarfUnit::address_of(DwarfValue value) const {
  return is_address_index(value.form) ? address_at(value.number) : value.number;
}

void DwarfUnit::for_each_range(const DwarfEntry& entry, const VisitRange& visit) const {
  const VisitRange visit_if_kept = [&](u64 start, u64 end) {
    if (start < end && !is_discarded(start, sizes_.address)) visit(start, end);
  };
  if (entry.has(DwarfEntry::kLowPc) && entry.has(DwarfEntry::kHighPc)) {
    const u64 start = address_of(entry.values[DwarfEntry::kLowPc]);
    const DwarfValue high = entry.values[DwarfEntry::kHighPc];
    return visit_if_kept(start, high.form == DW_FORM_addr || is_address_index(high.form)
                                    ? address_of(high)
                                    : start + high.number);
  }
  if (!entry.has(DwarfEntry::kRanges)) return;
  if (sizes_.version >= 5) return read_range_list(entry.values[DwarfEntry::kRanges], visit_if_kept);
  read_old_ranges(ranges_base_ + entry.number(DwarfEntry::kRanges), visit_if_kept);
}

void DwarfUnit::read_old_ranges(u64 offset, const VisitRange& visit) const {
  const u64 sets_base = ~u64{0} >> (64 - 8 * sizes_.address);
  SectionCursor cursor(pages_, binary_->ranges, offset);
  bool is_kept = true;
  for (u64 base = base_address_;;) {
    const u64 start = cursor.number(sizes_.address);
    const u64 end = cursor.number(sizes_.address);
    if (start == 0 && end == 0) return;
    if (start == sets_base) {
      base = end;
      is_kept = base == 0 || !is_discarded(base, sizes_.address);
    } else if (is_kept) {
      visit(base + start, base + end);
    }
  }
}

void DwarfUnit::read_range_list(DwarfValue value, const VisitRange& visit) const {
  const bool is_index = value.form == DW_FORM_rnglistx;
  SectionCursor cursor(pages_, sections().range_lists,
                       is_index ? range_lists_base_ + value.number * sizes_.offset : value.number);
  if (is_index) cursor.seek(range_lists_base_ + cursor.number(sizes_.offset));
  bool is_kept = true;
  for (u64 base = base_address_;;) {
    const u8 kind = cursor.byte();
    const bool is_indexed =
        kind == DW_RLE_base_addressx || kind == DW_RLE_startx_endx || kind == DW_RLE_startx_length;
    const auto address = [&] {
      return is_indexed ? address_at(cursor.unsigned_leb()) : cursor.number(sizes_.address);
    };
    if (kind == DW_RLE_end_of_list) return;
    if (kind > DW_RLE_start_length) SectionCursor::fail();
    const u64 first = kind == DW_RLE_offset_pair ? cursor.unsigned_leb() : address();
    if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx) {
      base = first;
      is_kept = !is_discarded(base, sizes_.address);
    } else if (kind == DW_RLE_offset_pair) {
      const u64 last = cursor.unsigned_leb();
      if (is_kept) visit(base + first, base + last);
    } else {
      visit(first, kind == DW_RLE_start_end || kind == DW_RLE_startx_endx
                       ? address()
                       : first + cursor.unsigned_leb());
    }
  }
}

}  // namespace pipex::formats
