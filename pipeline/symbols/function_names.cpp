#include "pipeline/symbols/function_names.h"

#include "formats/elf/demangle.h"

namespace pipex::pipeline {

std::shared_ptr<SymbolTable> FunctionNames::symbols_of(Dso& dso, DsoContents& contents,
                                                       Dso* kernel) {
  return contents.symbols.get_or_load([&]() -> std::shared_ptr<SymbolTable> {
    if (dso.kind == DsoKind::kernel) return kernel_symbols_.of_kernel(dso, contents);
    if (dso.kind == DsoKind::module) {
      if (auto listed = kernel_symbols_.of_module(dso, contents, kernel)) return listed;
    }
    const ElfRef debug = files_.symbol_file_of(dso, contents);
    if (!contents.binary && !debug) throw formats::UnusableFile(files_.open(dso).problem);
    const auto preloads = contents.preloads;
    return std::make_shared<ElfSymbols>(
        files_.storage(), contents.binary, debug,
        preloads && preloads->symbols ? preloads->symbols->take() : std::nullopt, &pages_);
  });
}

std::optional<FunctionNames::SymbolPlace> FunctionNames::symbol_at(Dso& dso, u64 offset,
                                                                   Dso* kernel) {
  if (dso.kind == DsoKind::kernel_symbol) return SymbolPlace{dso.start, offset - dso.start};
  if (dso.kind == DsoKind::anonymous || dso.kind == DsoKind::special) return std::nullopt;
  return files_.read(
      dso, files_.problems.names, [&](DsoContents& contents) -> std::optional<SymbolPlace> {
        const auto table = symbols_of(dso, contents, kernel);
        const auto address = table ? files_.address_of(dso, contents, offset) : std::nullopt;
        const auto start = address ? table->start_of(*address) : std::nullopt;
        if (start) return SymbolPlace{*start, *address - *start};
        if (const auto function =
                address ? lines_.function_at(dso, contents, *address) : std::nullopt)
          return SymbolPlace{function->start, *address - function->start};
        if (table && !address && !contents.binary)
          throw formats::UnusableFile(files_.open(dso).problem);
        const auto* elf = dynamic_cast<const ElfSymbols*>(table.get());
        if (elf != nullptr && !elf->is_complete() && dso.kind != DsoKind::vdso)
          files_.problems.names.note(dso.path, "stripped, with no debug file");
        return std::nullopt;
      });
}

std::string FunctionNames::symbol_name(Dso& dso, u64 offset, Dso* kernel) {
  if (dso.kind == DsoKind::kernel_symbol) return dso.path;
  charge_.set(pages_.memory_use());
  return files_.read(dso, files_.problems.names, [&](DsoContents& contents) {
    const auto table = symbols_of(dso, contents, kernel);
    const auto address = table ? files_.address_of(dso, contents, offset) : std::nullopt;
    if (!address) return std::string();
    std::string name = folded_function_at(dso, contents, *table, *address);
    if (name.empty() && table->start_of(*address))
      return table->name_of(*address, files_.options().demangle);
    if (name.empty())
      name = lines_.function_at(dso, contents, *address).value_or(SourceTables::Function()).name;
    return files_.options().demangle ? formats::demangle(name) : name;
  });
}

FunctionOrigin FunctionNames::origin_of(Dso& dso, u64 offset, const std::string& name) {
  if (dso.kind != DsoKind::file) return {};
  return files_.read(dso, files_.problems.names, [&](DsoContents& contents) {
    const auto table = symbols_of(dso, contents, nullptr);
    const auto address = table ? files_.address_of(dso, contents, offset) : std::nullopt;
    return address ? table->origin_of(*address, name) : FunctionOrigin();
  });
}

std::string FunctionNames::folded_function_at(Dso& dso, DsoContents& contents,
                                              const SymbolTable& table, u64 address) {
  const auto* symbols = dynamic_cast<const ElfSymbols*>(&table);
  if (dso.kind != DsoKind::file || symbols == nullptr || !files_.options().needs_sources())
    return "";
  // In any other file aliases are names of one function, and perf's choice among them stands.
  if (!symbols->has_aliases_at(address) || !contents.binary ||
      !contents.binary->may_have_folded_code())
    return "";
  const std::vector<std::string> names = symbols->names_at(address);
  if (names.size() < 2) return "";
  const auto tables = lines_.tables_of(dso, contents);
  const auto function = tables ? tables->function_at(address) : std::nullopt;
  for (const std::string& name : names) {
    if (function && (name == function->name || formats::demangle(name) == function->name))
      return name;
  }
  return "";
}

}  // namespace pipex::pipeline
