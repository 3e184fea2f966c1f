#include "pipeline/symbols/frame_tables.h"

#include "formats/errors.h"

namespace pipex::pipeline {
using formats::CallFrames;

std::optional<formats::FrameRule> FrameTables::rule_at(const formats::ElfFile& binary,
                                                       const FindDebugFile& find_debug_file,
                                                       u64 address, unsigned register_count) {
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    auto& table = tables_[index];
    if (!table) {
      table.emplace();
      const formats::ElfFile* file = index < 2 ? &binary : find_debug_file();
      const auto section =
          index == 0 ? CallFrames::Section::eh_frame : CallFrames::Section::debug_frame;
      const u64 size = file != nullptr ? CallFrames::size_for(*file, section) : 0;
      if (size == 0) continue;
      if (!budget_.make_room(size) && size > budget_.usable() / 8)
        throw formats::UnusableFile("its unwind tables are too large for the memory limit");
      *table = std::make_unique<CallFrames>(*file, section);
      charge_.add((*table)->memory_use());
    }
    if (!*table) continue;
    const u64 before = (*table)->memory_use();
    auto rule = (*table)->rule_at(address, register_count);
    charge_.add((*table)->memory_use() - before);
    if (rule) return rule;
  }
  return std::nullopt;
}
}  // namespace pipex::pipeline
