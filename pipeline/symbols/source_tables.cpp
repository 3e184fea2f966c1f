#include "pipeline/symbols/source_tables.h"

#include "pipeline/io/inflated.h"

namespace pipex::pipeline {

using formats::DwarfReader;

formats::DwarfUnit::Files SourceTables::open(const Storage& storage, const Files& files,
                                             bool with_lines, Inflated& inflated) {
  return DwarfReader::open(*files.debug, files.shared.get(), with_lines,
                           [&](const formats::ElfFile& file, const formats::ElfSection& section) {
                             auto& copy = inflated[{file.build_id(), section.name}];
                             if (!copy) copy = inflater_to_scratch(storage)(file, section);
                             return copy;
                           });
}

SourceTables::SourceTables(const Storage& storage, Files files, bool with_lines, Inflated inflated)
    : storage_(storage),
      files_(std::move(files)),
      sections_(open(storage, files_, with_lines, inflated)),
      reader_(sections_, {files_.find_split, inflater_to_scratch(storage),
                          storage.budget.quota(quotas::kDebugCache), files_.find_package}),
      unit_ranges_(storage),
      unit_offsets_(storage),
      charge_(storage.budget, Owner::dsos) {
  holds_inflated_sections_ = std::ranges::any_of(
      inflated, [](const auto& section) { return section.second->image().size() > 64 * kKiB; });
  storage.budget.make_room(storage.budget.quota(quotas::kHeadroom));
  std::optional<u64> last_unit;
  reader_.for_each_unit_range([&](u64 unit, u64 start, u64 end) {
    if (unit != last_unit) unit_offsets_.push_back(unit);
    last_unit = unit;
    // Units overlap where the linker kept one copy of a function that several define.
    unit_ranges_.add(start, end, static_cast<u32>(unit_offsets_.size() - 1));
  });
  unit_ranges_.seal();
  reader_.release_memory();
  recharge();
}

void SourceTables::recharge() {
  constexpr u64 kBytesPerUnit = sizeof(Unit) + 1024;
  charge_.set(sizeof(*this) + reader_.memory_use() + units_.size() * kBytesPerUnit);
}

std::shared_ptr<const SourceTables::Unit> SourceTables::unit(u64 offset) {
  constexpr std::size_t kRowsInStretch = 64;
  constexpr u64 kQuicklyRead = 32 * kKiB;
  if (const auto known = units_.find(offset); known != units_.end()) return known->second;
  storage_.budget.make_room(storage_.budget.quota(quotas::kHeadroom));
  // Adding to an index may evict, so the reader's caches are kept until the unit is whole.
  is_reading_ = true;
  const std::shared_ptr<void> done(nullptr, [this](void*) { is_reading_ = false; });
  const auto made = std::make_shared<Unit>(storage_);
  if (const formats::LineTable* lines = reader_.lines_of(offset)) {
    lines->for_each_stretch(kRowsInStretch, [&](const formats::LineTable::Row& first, u64 end) {
      // Of functions that the linker folded into one, the first is taken.
      if (!made->line_ranges.find(first.address))
        made->line_ranges.add(first.address, end, static_cast<u32>(made->rows.push_back(first)));
    });
  }
  made->line_ranges.seal();
  bool is_folded = false;
  const std::string missing = reader_.for_each_call(
      offset, [&](const DwarfReader::Call& call) { made->calls.push_back(call); },
      [&](u64 start, u64 end) {
        if (!is_folded) made->call_ranges.add(start, end, static_cast<u32>(made->calls.size() - 1));
      },
      [&](u64 entry, u64 start, u64 end) {
        const auto known = made->function_ranges.find(start);
        is_folded = known && made->functions[*known].start == start;
        if (!is_folded)
          made->function_ranges.add(start, end,
                                    static_cast<u32>(made->functions.push_back({entry, start})));
      });
  made->function_ranges.seal();
  made->call_ranges.seal();
  if (!missing.empty()) files_.on_missing_split(missing);
  made->is_quickly_read =
      reader_.size_of(offset) < kQuicklyRead && made->rows.size() < kRowsInStretch;
  return units_[offset] = made;
}

std::vector<SourcePlace> SourceTables::places_at(u64 address) {
  const auto number = unit_ranges_.find(address);
  if (!number) return {};
  const u64 offset = unit_offsets_[*number];
  const auto tables = unit(offset);
  const auto file_name = [&](u32 index) {
    const formats::LineTable* lines = reader_.lines_of(offset);
    return lines != nullptr ? lines->file_name(index) : "";
  };

  std::vector<SourcePlace> places(1);
  if (const auto stretch = tables->line_ranges.find(address)) {
    const auto row = reader_.lines_of(offset)->row_at(tables->rows[*stretch], address);
    places[0] = {"", file_name(row.file), row.line};
  }
  const bool with_lines = sections_.own->lines.size > 0;
  for (u32 index = tables->call_ranges.find(address).value_or(DwarfReader::Call::kNoCaller);
       index != DwarfReader::Call::kNoCaller;) {
    const DwarfReader::Call call = tables->calls[index];
    places.back().function = reader_.function_of(offset, call.entry);
    if (places.back().function.empty()) places.back().function = "??";
    if (with_lines) places.back().definition = reader_.definition_of(offset, call.entry);
    places.push_back({"", file_name(call.file), with_lines ? call.line : 0});
    index = call.caller;
  }
  if (const auto piece = with_lines ? tables->function_ranges.find(address) : std::nullopt)
    places.back().definition = reader_.definition_of(offset, tables->functions[*piece].entry);
  recharge();
  return places;
}

std::optional<SourceTables::Function> SourceTables::function_at(u64 address) {
  const auto number = unit_ranges_.find(address);
  if (!number) return std::nullopt;
  const u64 offset = unit_offsets_[*number];
  const auto tables = unit(offset);
  const auto found = tables->function_ranges.find(address);
  if (!found) return std::nullopt;
  const FunctionPiece piece = tables->functions[*found];
  Function function{reader_.function_of(offset, piece.entry), piece.start};
  recharge();
  return function;
}

bool SourceTables::spill() {
  if (!is_reading_) reader_.release_memory();
  // With no room on disk, an index is made again.
  std::erase_if(units_, [](const auto& unit) {
    return unit.second->is_quickly_read || !unit.second->spill();
  });
  recharge();
  return unit_ranges_.spill() && unit_offsets_.spill() && !holds_inflated_sections_;
}

}  // namespace pipex::pipeline
