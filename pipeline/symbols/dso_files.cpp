#include "pipeline/symbols/dso_files.h"

#include <elf.h>
#include <fmt/core.h>

namespace pipex::pipeline {

std::shared_ptr<DsoContents> DsoFiles::contents_of(Dso& dso) {
  cache_.touch(dso);
  if (dso.contents) return dso.contents;
  auto contents = dso.contents = std::make_shared<DsoContents>(storage_.budget);
  const FoundBinary& found = open(dso);
  if (!found.file) return contents;
  contents->binary = std::make_shared<formats::ElfFile>(found.file);
  contents->charge.add(contents->binary->memory_use());
  return contents;
}

const ElfRef& DsoFiles::debug_file_of(Dso& dso, DsoContents& contents) {
  return contents.debug_file.get_or_load([&] {
    ElfRef file = debug_finder_.find_debug_file(dso, contents.binary.get());
    if (file) contents.charge.add(file->memory_use());
    return file;
  });
}

// The debug file to read symbols from, or null if the binary has both .symtab and .debug_info. A
// .symtab without .debug_info may be partly stripped; with debuginfod on, such a binary's debug
// file is looked for only if it has a .gnu_debuglink.
ElfRef DsoFiles::symbol_file_of(Dso& dso, DsoContents& contents) {
  const bool is_stripped = !contents.binary || contents.binary->section(".symtab") == nullptr;
  const bool may_be_reduced =
      !is_stripped && contents.binary->section(".debug_info") == nullptr &&
      (!options().use_debuginfod || contents.binary->section(".gnu_debuglink") != nullptr);
  return is_stripped || may_be_reduced ? debug_file_of(dso, contents) : nullptr;
}

DsoFiles::DwarfFiles DsoFiles::dwarf_files_of(Dso& dso, DsoContents& contents) {
  const auto has_debug_data = [](const ElfRef& file) {
    return file && file->section(".debug_info") != nullptr && !file->is_relocatable();
  };
  if (dso.kind == DsoKind::kernel && !contents.binary) return {};
  const ElfRef debug =
      has_debug_data(contents.binary) ? contents.binary : debug_file_of(dso, contents);
  if (!has_debug_data(debug)) return {};
  const ElfRef shared = debug_finder_.find_shared_debug_file(*debug);
  if (const auto wanted = debug->shared_debug_link().first; !shared && !wanted.empty()) {
    throw formats::UnusableFile(fmt::format("{} not found", base_name_of(wanted)));
  }
  return {debug, shared};
}

formats::GoFunctions* DsoFiles::go_functions_of(DsoContents& contents) {
  return contents.go_functions
      .get_or_load([&] {
        auto table = contents.binary ? formats::GoFunctions::of(*contents.binary) : nullptr;
        if (table) contents.charge.add(64 * kKiB);
        return table;
      })
      .get();
}

std::optional<u64> DsoFiles::address_of(Dso& dso, DsoContents& contents, u64 offset) {
  if (dso.is_in_kernel()) return offset + contents.kernel_bias;
  if (contents.binary) return contents.binary->address_of(offset);
  // A debug file has no valid file offsets. But if it has one code segment, of exactly the map's
  // size, the map must be that segment.
  const ElfRef& debug = debug_file_of(dso, contents);
  const auto code = debug ? debug->only_code_segment() : std::nullopt;
  const u64 page = code ? code->address / 4096 * 4096 : 0;
  if (!code || formats::align_up(code->address + code->memory_size, 4096) - page != dso.size)
    return std::nullopt;
  return offset - dso.file_offset + page;
}

std::vector<formats::ElfSegment> DsoFiles::segments_of(Dso& dso) {
  if (dso.kind != DsoKind::file && dso.kind != DsoKind::vdso) return {};
  return read(dso, problems.names, [&dso](DsoContents& contents) {
    if (contents.binary) return contents.binary->segments();
    // With no binary, describe the map as a segment, so that a tool that has the file can resolve
    // offsets. A start above 4 GiB differs between processes, so use the file offset instead.
    const u64 start = dso.start >> 32 == 0 ? dso.start : dso.file_offset;
    return std::vector<formats::ElfSegment>{{dso.file_offset, start, dso.size, dso.size, true}};
  });
}

void DsoFiles::refuse_tables(const Dso& dso, const DsoContents& contents,
                             const NoRoomOnDisk& error) const {
  u64 size = 0;
  for (const ElfRef& file : {contents.binary, contents.debug_file.get()}) {
    if (!file) continue;
    for (const formats::ElfSection& section : file->sections()) {
      if (section.type != SHT_NOBITS && (section.flags & SHF_EXECINSTR) == 0)
        size += file->inflated_size(section);
    }
  }
  error.refuse("the symbol and debug tables of " + dso.path, 2 * size, storage_.budget);
}

}  // namespace pipex::pipeline
