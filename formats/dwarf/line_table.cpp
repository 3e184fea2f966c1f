#include "formats/dwarf/line_table.h"

#include <dwarf.h>

namespace pipex::formats {
namespace {
constexpr std::size_t kMostPaths = 65536;
}  // namespace

LineTable::LineTable(PageCache& pages, const DwarfUnit& unit)
    : pages_(pages), unit_(unit), sizes_(unit.sizes()) {
  SectionCursor cursor(pages, unit.sections().lines, unit.root().number(DwarfEntry::kLines));
  const auto length = cursor.length();
  end_ = length.end;
  sizes_.offset = length.offset_size;
  sizes_.version = static_cast<u16>(cursor.number(2));
  if (sizes_.version < 2 || sizes_.version > 5) SectionCursor::fail();
  if (sizes_.version >= 5) cursor.skip(2);  // The sizes of an address and of a segment.
  const u64 header_size = cursor.number(sizes_.offset);
  program_start_ = cursor.position() + header_size;
  address_step_ = cursor.byte();
  cursor.skip(sizes_.version >= 4 ? 2 : 1);  // Operations in an instruction, and is_stmt.
  line_base_ = (cursor.byte() ^ 0x80) - 0x80;
  line_range_ = cursor.byte();
  first_special_ = cursor.byte();
  if (line_range_ == 0) SectionCursor::fail();
  for (unsigned code = 1; code < first_special_; ++code) operand_counts_[code] = cursor.byte();
  if (sizes_.version >= 5) {
    read_paths(cursor, directories_);
    read_paths(cursor, files_);
  } else {
    read_old_paths(cursor);
  }
}

void LineTable::read_paths(SectionCursor& cursor, std::vector<Path>& paths) const {
  std::vector<std::pair<u64, u16>> fields(cursor.byte());
  for (auto& [content, form] : fields) {
    content = cursor.unsigned_leb();
    form = static_cast<u16>(cursor.unsigned_leb());
  }
  const u64 count = cursor.unsigned_leb();
  if (count > kMostPaths) SectionCursor::fail();
  paths.resize(count);
  for (Path& path : paths) {
    for (const auto& [content, form] : fields) {
      const DwarfValue value = DwarfUnit::read_value(cursor, form, sizes_);
      if (content == DW_LNCT_path) path.name = value;
      if (content == DW_LNCT_directory_index) path.directory = value.number;
    }
  }
}

// Before version 5 both lists count from one, and end with an empty name.
void LineTable::read_old_paths(SectionCursor& cursor) {
  for (std::vector<Path>* paths : {&directories_, &files_}) {
    paths->emplace_back();
    for (;;) {
      Path path{DwarfUnit::read_value(cursor, DW_FORM_string, sizes_)};
      if (cursor.position() == path.name.number + 1) break;
      if (paths == &files_) {
        path.directory = cursor.unsigned_leb();
        cursor.unsigned_leb();  // Its time,
        cursor.unsigned_leb();  // and its size.
      }
      if (paths->size() == kMostPaths) SectionCursor::fail();
      paths->push_back(path);
    }
  }
}

std::string LineTable::file_name(u64 index) const {
  if (index >= files_.size()) return "";
  const Path& file = files_[index];
  std::string name = unit_.text_of(file.name, unit_.sections().lines);
  if (name.empty() || name.starts_with('/') || file.directory >= directories_.size()) return name;
  const auto directory_at = [this](u64 number) -> std::string {
    return sizes_.version < 5 && number == 0
               ? unit_.text_of(unit_.root(), DwarfEntry::kDirectory)
               : unit_.text_of(directories_[number].name, unit_.sections().lines);
  };
  if (const std::string own = directory_at(file.directory); !own.empty()) name = own + '/' + name;
  if (file.directory == 0 || name.starts_with('/')) return name;
  // The other directories count from the first, in which the compiler ran.
  const std::string first = directory_at(0);
  return first.empty() || first == "." ? name : first + '/' + name;
}

LineTable::Step LineTable::step(SectionCursor& cursor, Row& row) const {
  const auto advance_by_special = [&](unsigned code) {
    row.address += u64{(code - first_special_) / line_range_} * address_step_;
  };
  while (cursor.position() < end_) {
    const u8 code = cursor.byte();
    if (code >= first_special_) {
      advance_by_special(code);
      row.line += static_cast<u32>(line_base_ + (code - first_special_) % line_range_);
      return Step::row;
    }
    switch (code) {
      case 0: {  // An extended operation, which states its size.
        const u64 size = cursor.unsigned_leb();
        if (size == 0) break;
        const u8 extended = cursor.byte();
        if (extended == DW_LNE_set_address && size <= 9) {
          row.address = cursor.number(static_cast<unsigned>(size - 1));
        } else {
          cursor.skip(size - 1);
        }
        if (extended == DW_LNE_end_sequence) return Step::end_of_sequence;
        break;
      }
      case DW_LNS_copy:
        return Step::row;
      case DW_LNS_advance_pc:
        row.address += cursor.unsigned_leb() * address_step_;
        break;
      case DW_LNS_advance_line:
        row.line += static_cast<u32>(cursor.signed_leb());
        break;
      case DW_LNS_set_file:
        row.file = static_cast<u32>(cursor.unsigned_leb());
        break;
      case DW_LNS_const_add_pc:
        advance_by_special(255);
        break;
      case DW_LNS_fixed_advance_pc:
        row.address += cursor.number(2);
        break;
      default:
        for (unsigned left = operand_counts_[code]; left > 0; --left) cursor.unsigned_leb();
    }
  }
  return Step::end_of_program;
}

void LineTable::for_each_stretch(std::size_t most_rows, const VisitStretch& visit) const {
  SectionCursor cursor(pages_, unit_.sections().lines, program_start_);
  Row row;
  Row first;
  std::size_t rows = 0;  // In the open stretch.
  u64 last_address = 0;
  bool is_discarded = false;
  for (Step kind = step(cursor, row); kind != Step::end_of_program; kind = step(cursor, row)) {
    if (rows == 0) is_discarded = row.address <= 1;
    if (rows > 0 &&
        (kind == Step::end_of_sequence || rows == most_rows || row.address < last_address)) {
      const u64 end = std::max(row.address, last_address);
      if (!is_discarded && first.address < end) visit(first, end);
      rows = 0;
    }
    last_address = row.address;
    if (kind == Step::end_of_sequence) {
      row = Row();
    } else if (rows++ == 0) {
      first = row;
      first.position = cursor.position();
    }
  }
}

LineTable::Row LineTable::row_at(const Row& first, u64 address) const {
  SectionCursor cursor(pages_, unit_.sections().lines, first.position);
  Row found = first;
  for (Row next = first; step(cursor, next) == Step::row && next.address <= address;) found = next;
  return found;
}

}  // namespace pipex::formats
