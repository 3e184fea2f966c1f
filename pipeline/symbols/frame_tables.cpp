#include "pipeline/symbols/frame_tables.h"

#include "formats/errors.h"

namespace pipex::pipeline {
using formats::CallFrames;

std::optional<formats::FrameRule> FrameTables::rule_at(const formats::ElfFile& binary,
                                                       const FindDebugFile& find_debug_file,
                                                       u64 address, unsigned register_count) {
  const auto try_table = [&](OnDemand<CallFrames>& table, auto find_file,
                             CallFrames::Section section) {
    const auto& opened = table.get_or_load([&] { return open(find_file(), section); });
    const std::lock_guard lock(mutex_);
    return opened ? rule_in(*opened, address, register_count) : std::nullopt;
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

std::shared_ptr<CallFrames> FrameTables::open(const formats::ElfFile* file,
                                              CallFrames::Section section) {
  const u64 size = file != nullptr ? CallFrames::size_for(*file, section) : 0;
  if (size == 0) return nullptr;
  if (!budget_.make_room(size) && size > budget_.share(shares::kSmallTables))
    throw formats::UnusableFile("its unwind tables are too large for the memory limit");
  auto table = std::make_shared<CallFrames>(*file, section);
  const std::lock_guard lock(mutex_);
  charge_.add(table->memory_use());
  if (section == CallFrames::Section::eh_frame) open_eh_frame_ = table;
  return table;
}

std::optional<formats::FrameRule> FrameTables::rule_in(CallFrames& table, u64 address,
                                                       unsigned register_count) {
  const u64 before = table.memory_use();
  auto rule = table.rule_at(address, register_count);
  charge_.add(table.memory_use() - before);
  return rule;
}
}  // namespace pipex::pipeline
