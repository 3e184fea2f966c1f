#include "pipeline/symbols/unwind_tables.h"

#include <algorithm>

#include "pipeline/symbols/frame_tables.h"

namespace pipex::pipeline {

std::optional<formats::FrameRule> UnwindTables::frame_rule_at(Dso& dso, u64 offset,
                                                              unsigned register_count) {
  if (dso.kind != DsoKind::file && dso.kind != DsoKind::vdso) return std::nullopt;
  return files_.read(dso, files_.problems.unwind_tables,
                     [&](DsoContents& contents) -> std::optional<formats::FrameRule> {
                       if (!contents.binary) throw formats::UnusableFile(files_.open(dso).problem);
                       const auto address = contents.binary->address_of(offset);
                       if (!address) return std::nullopt;
                       if (!contents.frames)
                         contents.frames = std::make_shared<FrameTables>(files_.storage());
                       const auto frames = contents.frames;
                       auto rule = frames->rule_at(
                           *contents.binary,
                           [&] { return files_.debug_file_of(dso, contents).get(); }, *address,
                           register_count);
                       contents.frames = frames;
                       return rule;
                     });
}

bool UnwindTables::is_in_plt(Dso& dso, u64 offset) {
  return dso.kind == DsoKind::file &&
         files_.read(dso, files_.problems.unwind_tables, [&](DsoContents& contents) {
           return contents.binary &&
                  std::ranges::any_of(
                      contents.binary->sections(), [offset](const formats::ElfSection& section) {
                        return (section.name.starts_with(".plt") || section.name == ".iplt") &&
                               offset - section.offset < section.size;
                      });
         });
}

bool UnwindTables::has_bytes_at(Dso& dso, u64 offset, Bytes expected) {
  return files_.read(dso, files_.problems.unwind_tables, [&](DsoContents& contents) {
    return contents.binary && offset + expected.size() <= contents.binary->source().size() &&
           std::ranges::equal(contents.binary->source().read(offset, expected.size()), expected);
  });
}

}  // namespace pipex::pipeline
