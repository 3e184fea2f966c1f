#include "pipeline/symbols/source_lines.h"

#include <fmt/core.h>

#include "formats/elf/plt.h"
#include "pipeline/symbols/elf_symbols.h"
#include "pipeline/symbols/table_preloader.h"

namespace pipex::pipeline {

std::shared_ptr<SourceTables> SourceLines::load_tables(Dso& dso, DsoContents& contents) {
  const auto [debug, shared] = files_.dwarf_files_of(dso, contents);
  if (!debug) return nullptr;
  // The tables belong to the DSO, so it outlives these two.
  const auto find_split = [this, &dso](const std::string& name, const std::string& directory) {
    return files_.debug_finder().find_split_file(dso, name, directory);
  };
  const auto on_missing = [this, &dso](const std::string& name) {
    files_.problems.sources.note(
        dso.path, fmt::format("{} is missing or from another build", base_name_of(name)));
  };
  const auto preloads = contents.preloads;
  return std::make_shared<SourceTables>(
      files_.storage(),
      SourceTables::Files{
          debug, shared, find_split, on_missing,
          [this, &dso, file = debug] { return files_.debug_finder().find_package(dso, *file); }},
      files_.options().lines,
      (preloads && preloads->sources ? preloads->sources->take() : std::nullopt)
          .value_or(SourceTables::Inflated()));
}

const std::shared_ptr<SourceTables>& SourceLines::tables_of(Dso& dso, DsoContents& contents) {
  return contents.sources.get_or_load([&]() -> std::shared_ptr<SourceTables> {
    try {
      return load_tables(dso, contents);
    } catch (const formats::UnusableFile& error) {
      files_.problems.sources.note(dso.path, error.what());
      return nullptr;
    }
  });
}

std::vector<SourcePlace> SourceLines::source_at(Dso& dso, u64 offset) {
  if (dso.kind != DsoKind::file && dso.kind != DsoKind::kernel && dso.kind != DsoKind::vdso)
    return {};
  return files_.read(dso, files_.problems.sources, [&](DsoContents& contents) {
    const auto tables = tables_of(dso, contents);
    if (auto* go =
            !tables && files_.options().lines ? DsoFiles::go_functions_of(contents) : nullptr) {
      const auto address = files_.address_of(dso, contents, offset);
      const auto function = address ? go->function_at(*address) : std::nullopt;
      const auto [file, line] =
          function ? go->line_at(*function, *address) : std::pair<std::string, u32>();
      return std::vector<SourcePlace>{
          {"", file, line, {.file = "", .line = function ? go->start_line_of(*function) : 0}}};
    }
    const auto address = tables ? files_.address_of(dso, contents, offset) : std::nullopt;
    return address ? tables->places_at(*address) : std::vector<SourcePlace>();
  });
}

std::optional<SourceTables::Function> SourceLines::function_at(Dso& dso, DsoContents& contents,
                                                               u64 address) {
  if (dso.kind != DsoKind::file) return std::nullopt;
  // The linker's code has no debug data, so one sample there must not load all of it.
  if (contents.binary && formats::find_plt_section(*contents.binary, address) != nullptr)
    return std::nullopt;
  if (auto* go = DsoFiles::go_functions_of(contents)) {
    if (const auto function = go->function_at(address))
      return {{go->name_of(*function), function->start}};
  }
  // Padding has no debug data either. A function pointer mistaken for a return address lands in the
  // padding, since the byte before it is looked up.
  const auto* symbols = dynamic_cast<const ElfSymbols*>(contents.symbols.get().get());
  if (symbols != nullptr && symbols->is_padding(address)) return std::nullopt;
  const auto tables = tables_of(dso, contents);
  return tables ? tables->function_at(address) : std::nullopt;
}

}  // namespace pipex::pipeline
