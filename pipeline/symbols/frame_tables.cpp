#include "pipeline/symbols/frame_tables.h"

#include "pipeline/io/inflated.h"

namespace pipex::pipeline {
using formats::CallFrames;

std::optional<formats::FrameRule> FrameTables::rule_at(const formats::ElfFile& binary,
                                                       const FindDebugFile& find_debug_file,
                                                       u64 address, unsigned register_count) {
  const auto try_table = [&](OnDemand<Table>& table, auto find_file,
                             CallFrames::Section section) -> std::optional<formats::FrameRule> {
    // Opening may evict, which shrinks the tables.
    OnDemand<Table> tried = table;
    table.get_or_load([] { return nullptr; });  // A failure is for good.
    const auto opened = tried.get_or_load([&] { return open(find_file(), section); });
    table = tried;
    if (!opened) return std::nullopt;
    if (Paged* paged = opened->paged.get()) {
      const auto number = paged->ranges.find(address);
      return number ? paged->frames.rule_at(paged->entries[*number], address, register_count)
                    : std::nullopt;
    }
    const std::lock_guard lock(mutex_);
    return rule_in(*opened->whole, address, register_count);
  };
  const auto own_file = [&binary] { return &binary; };
  auto rule = try_table(eh_frame_, own_file, CallFrames::Section::eh_frame);
  if (!rule) rule = try_table(debug_frame_, own_file, CallFrames::Section::debug_frame);
  if (!rule)
    rule = try_table(debug_files_frame_, find_debug_file, CallFrames::Section::debug_frame);
  return rule;
}

std::optional<formats::FrameRule> FrameTables::open_rule_at(u64 address, unsigned register_count) {
  const std::lock_guard lock(mutex_);
  return open_eh_frame_ ? rule_in(*open_eh_frame_, address, register_count) : std::nullopt;
}

FrameTables::Paged::Paged(const Storage& storage, const formats::ElfFile& file,
                          CallFrames::Section section)
    : frames(file, section, inflater_to_scratch(storage)), ranges(storage), entries(storage) {
  frames.for_each_entry([this](u64 entry, u64 start, u64 end) {
    ranges.add(start, end, static_cast<u32>(entries.push_back(entry)));
  });
  ranges.seal();
}

std::shared_ptr<FrameTables::Table> FrameTables::open(const formats::ElfFile* file,
                                                      CallFrames::Section section) {
  const u64 size = file != nullptr ? CallFrames::size_for(*file, section) : 0;
  if (size == 0) return nullptr;
  // Both ways give the same rules. With no search table, libdw keeps twice as much again.
  const u64 needed =
      section == CallFrames::Section::eh_frame && file->section(".eh_frame_hdr") != nullptr
          ? size
          : 3 * size;
  auto table = std::make_shared<Table>();
  if (needed > storage_.budget.quota(quotas::kCallFrames) || !storage_.budget.make_room(needed)) {
    table->paged = std::make_shared<Paged>(storage_, *file, section);
  } else {
    table->whole = std::make_shared<CallFrames>(*file, section);
  }
  const std::lock_guard lock(mutex_);
  charge_.add(table->whole ? table->whole->memory_use() : table->paged->frames.memory_use());
  if (section == CallFrames::Section::eh_frame) open_eh_frame_ = table->whole;
  return table;
}

bool FrameTables::shrink() {
  const std::lock_guard lock(mutex_);
  open_eh_frame_ = nullptr;
  charge_.set(0);
  for (OnDemand<Table>* table : {&eh_frame_, &debug_frame_, &debug_files_frame_}) {
    Paged* paged = table->get() ? table->get()->paged.get() : nullptr;
    if (paged != nullptr && paged->ranges.spill() && paged->entries.spill()) {
      paged->frames.release_memory();
      charge_.add(paged->frames.memory_use());
    } else {
      *table = OnDemand<Table>();
    }
  }
  return charge_.bytes() > 0;
}

std::optional<formats::FrameRule> FrameTables::rule_in(CallFrames& table, u64 address,
                                                       unsigned register_count) {
  const u64 before = table.memory_use();
  auto rule = table.rule_at(address, register_count);
  charge_.add(table.memory_use() - before);
  return rule;
}
}  // namespace pipex::pipeline
