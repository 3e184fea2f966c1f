#include "pipeline/symbols/source_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "formats/errors.h"

namespace pipex::pipeline {
SourceTables::Unit::Unit(const Storage& storage, formats::UnitTables tables)
    : call_ranges(storage),
      line_ranges(storage),
      calls(storage, std::move(tables.calls)),
      lines(storage, std::move(tables.lines)),
      texts(storage, std::move(tables.texts)) {
  call_ranges.add_segment(std::move(tables.call_ranges));
  line_ranges.add_segment(std::move(tables.line_ranges));
}

SourceTables::Opened SourceTables::Opened::read(const formats::ElfFile& debug,
                                                const formats::ElfFile* shared, bool with_lines) {
  Opened opened{std::make_shared<formats::DebugInfo>(debug, shared, with_lines), {}, {}};
  opened.unit_ranges = opened.handle->list_units(opened.unit_offsets);
  return opened;
}

u64 SourceTables::size_for(const formats::ElfFile& debug, const formats::ElfFile* shared,
                           bool with_lines) {
  return formats::DebugInfo::size_for(debug, shared, with_lines) * 3 / 2;
}

SourceTables::SourceTables(const Storage& storage, Files files, bool with_lines,
                           std::optional<Opened> opened)
    : storage_(storage),
      files_(std::move(files)),
      with_lines_(with_lines),
      unit_ranges_(storage),
      handle_charge_(storage.budget, Owner::dsos),
      charge_(storage.budget, Owner::dsos) {
  if (!opened) {
    make_room_to_open();
    opened = Opened::read(*files_.debug, files_.shared.get(), with_lines_);
  }
  handle_ = std::move(opened->handle);
  unit_offsets_ = std::move(opened->unit_offsets);
  handle_charge_.set(handle_->memory_use());
  charge_.set(vector_bytes(unit_offsets_));
  unit_ranges_.add_segment(std::move(opened->unit_ranges));
}

void SourceTables::make_room_to_open() {
  MemoryBudget& budget = storage_.budget;
  const u64 needed = size_for(*files_.debug, files_.shared.get(), with_lines_);
  if (needed > budget.share(shares::kDebugData) ||
      (!budget.make_room(needed) && needed > budget.share(shares::kSmallTables))) {
    throw formats::UnusableFile(
        fmt::format("its debug data needs {} MiB; raise --memory-limit", needed / kMiB + 1));
  }
}

std::shared_ptr<formats::DebugInfo> SourceTables::open() {
  if (handle_) return handle_;
  make_room_to_open();
  handle_ = std::make_shared<formats::DebugInfo>(*files_.debug, files_.shared.get(), with_lines_);
  handle_charge_.set(handle_->memory_use());
  return handle_;
}

const SourceTables::Unit& SourceTables::unit(u32 index) {
  if (const auto known = units_.find(index); known != units_.end()) return known->second;
  storage_.budget.make_room(storage_.budget.share(shares::kHeadroom));
  auto tables = open()->read_unit(unit_offsets_[index], files_.find_split);
  if (handle_) handle_charge_.set(handle_->memory_use());
  if (!tables.missing_split_file.empty()) files_.on_missing_split(tables.missing_split_file);
  charge_.add(sizeof(Unit) + 512);
  return units_.try_emplace(index, storage_, std::move(tables)).first->second;
}

std::vector<SourcePlace> SourceTables::places_at(u64 address) {
  // Units can overlap, where the linker kept one copy of a function that several define.
  const auto ranges = unit_ranges_.preceding(address, 8);
  const auto backwards = std::views::reverse(ranges);
  const auto range = std::ranges::find_if(
      backwards, [address](const AddressEntry& entry) { return entry.holds(address); });
  if (range == backwards.end()) return {};
  const Unit& tables = unit(range->ref);

  std::vector<SourcePlace> places(1);
  if (const auto row = tables.line_ranges.find(address)) {
    std::vector<formats::UnitTables::Line> room;
    const auto line = tables.lines.view(row->ref, 1, room)[0];
    places[0] = {"", text_at(tables.texts, line.file), line.number};
  }
  const auto innermost = tables.call_ranges.find(address);
  std::vector<formats::UnitTables::InlinedCall> room;
  for (u32 index = innermost ? innermost->ref : formats::UnitTables::kNoCaller;
       index != formats::UnitTables::kNoCaller;) {
    const auto call = tables.calls.view(index, 1, room)[0];
    places.back().function = call.function != 0 ? text_at(tables.texts, call.function) : "??";
    places.push_back({"", text_at(tables.texts, call.call_file), with_lines_ ? call.call_line : 0});
    index = call.caller;
  }
  return places;
}

bool SourceTables::spill() {
  handle_.reset();
  handle_charge_.set(0);
  return unit_ranges_.spill() && std::ranges::all_of(std::views::values(units_), [](Unit& unit) {
           return unit.call_ranges.spill() && unit.line_ranges.spill() && unit.calls.spill() &&
                  unit.lines.spill() && unit.texts.spill();
         });
}
}  // namespace pipex::pipeline
