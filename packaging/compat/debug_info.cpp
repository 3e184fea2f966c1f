#include "packaging/compat/debug_info.h"

#include <map>

#include "formats/dwarf/dwarf_reader.h"
#include "formats/dwarf/section_image.h"
#include "pipeline/symbols/layered_ranges.h"

namespace pipex::formats {

struct DebugInfo::State {
  State(const ElfFile& file, const ElfFile* shared, DwarfReader::Lines lines)
      : files(DwarfReader::open(file, shared, lines, PagedSection::inflate_in_memory)),
        reader(files, {.find_split = [this](const auto& name, const auto& directory) {
                 return find_split(name, directory);
               }}) {}

  FindSplitFile find_split;
  DwarfUnit::Files files;
  DwarfReader reader;
};

u64 DebugInfo::size_for(const ElfFile& file, const ElfFile* shared, bool with_lines) {
  std::vector<std::string> names{".debug_info",        ".debug_abbrev",  ".debug_str",
                                 ".debug_str_offsets", ".debug_addr",    ".debug_ranges",
                                 ".debug_rnglists",    ".debug_line_str"};
  if (with_lines) names.emplace_back(".debug_line");
  return SectionImage::size_for(file, names) +
         (shared != nullptr ? SectionImage::size_for(*shared, names) : 0);
}

DebugInfo::DebugInfo(const ElfFile& file, const ElfFile* shared, bool with_lines)
    : memory_use_(size_for(file, shared, with_lines)),
      state_(std::make_shared<State>(
          file, shared, with_lines ? DwarfReader::Lines::read : DwarfReader::Lines::left_out)) {}

std::vector<AddressEntry> DebugInfo::list_units(std::vector<u64>& unit_offsets) {
  std::vector<AddressEntry> ranges;
  state_->reader.for_each_unit_range([&](u64 unit, u64 start, u64 end) {
    if (ranges.empty() || unit_offsets.back() != unit) unit_offsets.push_back(unit);
    ranges.push_back({start, static_cast<u32>(std::min<u64>(end - start, ~u32{0})),
                      static_cast<u32>(unit_offsets.size() - 1)});
  });
  return ranges;
}

UnitTables DebugInfo::read_unit(u64 offset, const FindSplitFile& find_split_file) {
  UnitTables tables;
  if (offset >= state_->files.own->info.size) return tables;
  DwarfReader& reader = state_->reader;
  state_->find_split = find_split_file;
  std::map<std::string, u32> places{{"", 0}};
  const auto intern = [&](const std::string& text) {
    const auto [place, is_new] = places.try_emplace(text, tables.texts.size());
    if (is_new)
      tables.texts.insert(tables.texts.end(), text.c_str(), text.c_str() + text.size() + 1);
    return place->second;
  };
  const auto file_name = [&](u32 index) {
    const LineTable* lines = reader.lines_of(offset);
    return lines != nullptr ? intern(lines->file_name(index)) : 0;
  };

  if (const LineTable* lines = reader.lines_of(offset)) {
    lines->for_each_stretch(1, [&](const LineTable::Row& row, u64 end) {
      tables.line_ranges.push_back({row.address, static_cast<u32>(end - row.address),
                                    static_cast<u32>(tables.lines.size())});
      tables.lines.push_back({file_name(row.file), row.line});
    });
  }
  pipeline::RangeLayer layer;
  tables.missing_split_file = reader.for_each_call(
      offset,
      [&](const DwarfReader::Call& call) {
        tables.calls.push_back({intern(reader.function_of(offset, call.entry)),
                                file_name(call.file), call.line, call.caller});
      },
      [&](u64 start, u64 end) {
        layer.add(start, end, static_cast<u32>(tables.calls.size() - 1));
      });
  tables.call_ranges = layer.entries();
  return tables;
}

}  // namespace pipex::formats
