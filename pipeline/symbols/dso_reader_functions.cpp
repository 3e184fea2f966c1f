// The part of DsoReader that names functions by other sources than the symbol tables.
#include "formats/elf/demangle.h"
#include "formats/errors.h"
#include "pipeline/symbols/dso_reader.h"
#include "pipeline/symbols/elf_symbols.h"

namespace pipex::pipeline {

const std::shared_ptr<SourceTables>& DsoReader::sources_of(Dso& dso, DsoContents& contents) {
  return contents.sources.get_or_load([&]() -> std::shared_ptr<SourceTables> {
    try {
      return load_sources(dso, contents);
    } catch (const formats::UnusableFile& error) {
      source_problems_.note(dso.path, error.what());
      return nullptr;
    }
  });
}

formats::GoFunctions* DsoReader::go_functions_of(DsoContents& contents) {
  return contents.go_functions
      .get_or_load([&] {
        auto table = contents.binary ? formats::GoFunctions::of(*contents.binary) : nullptr;
        if (table) contents.charge.add(64 * kKiB);
        return table;
      })
      .get();
}

std::optional<SourceTables::Function> DsoReader::unlisted_function_at(Dso& dso,
                                                                      DsoContents& contents,
                                                                      u64 address) {
  if (dso.kind != DsoKind::file) return std::nullopt;
  if (auto* go = go_functions_of(contents)) {
    if (const auto function = go->function_at(address))
      return {{go->name_of(*function), function->start}};
  }
  const auto tables = sources_of(dso, contents);
  return tables ? tables->function_at(address) : std::nullopt;
}

std::string DsoReader::folded_function_at(Dso& dso, DsoContents& contents, const SymbolTable& table,
                                          u64 address) {
  const auto* symbols = dynamic_cast<const ElfSymbols*>(&table);
  if (dso.kind != DsoKind::file || symbols == nullptr || (!options_.inlines && !options_.lines))
    return "";
  // In any other file aliases are names of one function, and perf's choice among them stands.
  if (!symbols->has_aliases_at(address) || !contents.binary ||
      !contents.binary->may_have_folded_code())
    return "";
  const std::vector<std::string> names = symbols->names_at(address);
  if (names.size() < 2) return "";
  const auto tables = sources_of(dso, contents);
  const auto function = tables ? tables->function_at(address) : std::nullopt;
  for (const std::string& name : names) {
    if (function && (name == function->name || formats::demangle(name) == function->name))
      return name;
  }
  return "";
}

}  // namespace pipex::pipeline
