#include "pipeline/symbols/dso_reader.h"

#include <fmt/core.h>

#include <elf.h>
#include <algorithm>

#include "formats/elf/demangle.h"
#include "pipeline/symbols/dso_preloads.h"
#include "pipeline/symbols/frame_tables.h"

namespace pipex::pipeline {
using formats::UnusableFile;

namespace {
constexpr const char* kStripped = "stripped, with no debug file";

u64 inflated_size_of(const std::shared_ptr<DsoContents>& contents) {
  u64 size = 0;
  for (const ElfRef& file : {contents->binary, contents->debug_file.get()}) {
    if (!file) continue;
    for (const formats::ElfSection& section : file->sections()) {
      if (section.type != SHT_NOBITS && (section.flags & SHF_EXECINSTR) == 0)
        size += file->inflated_size(section);
    }
  }
  return size;
}

}  // namespace

void DsoReader::note_unnamed_code(i32 pid, std::string_view problem) {
  if (pid == last_unnamed_pid_) return;
  last_unnamed_pid_ = pid;
  name_problems_.note(
      fmt::format("pid {}", pid),
      std::string(problem.empty() ? "generated code with no perf map or jitdump" : problem));
}

void DsoReader::warn_of_problems() const {
  name_problems_.warn(messages_, "symbols");
  source_problems_.warn(messages_, "inlined frames and lines");
  unwind_problems_.warn(messages_, "unwind tables");
}

template <class Read>
std::invoke_result_t<Read, DsoContents&> DsoReader::attempt(Dso& dso, Problems& problems,
                                                            Read read) {
  // Loading may evict, even this DSO, so its contents are held here.
  std::shared_ptr<DsoContents> contents;
  try {
    contents = contents_of(dso);
    auto result = read(*contents);
    dso.contents = contents;
    cache_.touch(dso);
    return result;
  } catch (const UnusableFile& error) {
    problems.note(dso.path, error.what());
    return {};
  } catch (const NoRoomOnDisk& error) {
    error.refuse("the tables of " + dso.path, 2 * inflated_size_of(contents), storage_.budget);
  }
}

std::shared_ptr<DsoContents> DsoReader::contents_of(Dso& dso) {
  cache_.touch(dso);
  if (dso.contents) return dso.contents;
  auto contents = dso.contents = std::make_shared<DsoContents>(storage_.budget);
  const FoundBinary& found = open(dso);
  if (!found.file) return contents;
  contents->binary = std::make_shared<formats::ElfFile>(found.file);
  contents->charge.add(contents->binary->memory_use());
  return contents;
}

const ElfRef& DsoReader::debug_file_of(Dso& dso, DsoContents& contents) {
  return contents.debug_file.get_or_load([&] {
    ElfRef file = finder_.find_debug_file(dso, contents.binary.get());
    if (file) contents.charge.add(file->memory_use());
    return file;
  });
}

ElfRef DsoReader::debug_file(Dso& dso) {
  return attempt(dso, name_problems_,
                 [&](DsoContents& contents) { return debug_file_of(dso, contents); });
}

std::vector<formats::ElfSegment> DsoReader::segments_of(Dso& dso) {
  if (dso.kind != DsoKind::file && dso.kind != DsoKind::vdso) return {};
  return attempt(dso, name_problems_, [&dso](DsoContents& contents) {
    if (contents.binary) return contents.binary->segments();
    // With the map, a tool that has the file can still place an offset. A high one starts elsewhere
    // in each process.
    const u64 start = dso.start >> 32 == 0 ? dso.start : dso.file_offset;
    return std::vector<formats::ElfSegment>{{dso.file_offset, start, dso.size, dso.size, true}};
  });
}

std::optional<u64> DsoReader::address_of(Dso& dso, DsoContents& contents, u64 offset) {
  if (dso.is_in_kernel()) return offset + contents.kernel_bias;
  if (contents.binary) return contents.binary->address_of(offset);
  // A debug file knows no file offsets, but a map of exactly its one code segment places it.
  const ElfRef& debug = debug_file_of(dso, contents);
  const auto code = debug ? debug->only_code_segment() : std::nullopt;
  const u64 page = code ? code->address / 4096 * 4096 : 0;
  if (!code || formats::align_up(code->address + code->memory_size, 4096) - page != dso.size)
    return std::nullopt;
  return offset - dso.file_offset + page;
}

std::shared_ptr<SymbolTable> DsoReader::symbols_of(Dso& dso, DsoContents& contents, Dso* kernel) {
  return contents.symbols.get_or_load([&] {
    return dso.kind == DsoKind::kernel   ? load_kernel_symbols(dso, contents)
           : dso.kind == DsoKind::module ? load_module_symbols(dso, contents, kernel)
                                         : load_elf_symbols(dso, contents);
  });
}

// The debug file, unless the binary surely has a full table of its own. One that may be reduced is
// not worth a download unless it links to a debug file.
ElfRef DsoReader::symbol_file_of(Dso& dso, DsoContents& contents) {
  const bool is_stripped = !contents.binary || contents.binary->section(".symtab") == nullptr;
  const bool may_be_reduced =
      !is_stripped && contents.binary->section(".debug_info") == nullptr &&
      (!options_.use_debuginfod || contents.binary->section(".gnu_debuglink") != nullptr);
  return is_stripped || may_be_reduced ? debug_file_of(dso, contents) : nullptr;
}

std::shared_ptr<SymbolTable> DsoReader::load_elf_symbols(Dso& dso, DsoContents& contents) {
  const ElfRef debug = symbol_file_of(dso, contents);
  if (!contents.binary && !debug) throw UnusableFile(open(dso).problem);
  const auto preloads = contents.preloads;
  return std::make_shared<ElfSymbols>(
      storage_, contents.binary, debug,
      preloads && preloads->symbols ? preloads->symbols->take() : std::nullopt);
}

std::optional<DsoReader::SymbolPlace> DsoReader::symbol_at(Dso& dso, u64 offset, Dso* kernel) {
  if (dso.kind == DsoKind::kernel_symbol) return SymbolPlace{dso.start, offset - dso.start};
  if (dso.kind == DsoKind::anonymous || dso.kind == DsoKind::special) return std::nullopt;
  return attempt(dso, name_problems_, [&](DsoContents& contents) -> std::optional<SymbolPlace> {
    const auto table = symbols_of(dso, contents, kernel);
    const auto address = table ? address_of(dso, contents, offset) : std::nullopt;
    const auto start = address ? table->start_of(*address) : std::nullopt;
    if (start) return SymbolPlace{*start, *address - *start};
    if (const auto function =
            address ? unlisted_function_at(dso, contents, *address) : std::nullopt)
      return SymbolPlace{function->start, *address - function->start};
    if (table && !address && !contents.binary) throw UnusableFile(open(dso).problem);
    const auto* elf = dynamic_cast<const ElfSymbols*>(table.get());
    if (elf != nullptr && !elf->is_complete() && dso.kind != DsoKind::vdso)
      name_problems_.note(dso.path, kStripped);
    return std::nullopt;
  });
}

std::string DsoReader::symbol_name(Dso& dso, u64 offset, Dso* kernel) {
  if (dso.kind == DsoKind::kernel_symbol) return dso.path;
  return attempt(dso, name_problems_, [&](DsoContents& contents) {
    const auto table = symbols_of(dso, contents, kernel);
    const auto address = table ? address_of(dso, contents, offset) : std::nullopt;
    if (!address) return std::string();
    std::string name = folded_function_at(dso, contents, *table, *address);
    if (name.empty() && table->start_of(*address))
      return table->name_of(*address, options_.demangle);
    if (name.empty())
      name = unlisted_function_at(dso, contents, *address).value_or(SourceTables::Function()).name;
    return options_.demangle ? formats::demangle(name) : name;
  });
}

FunctionOrigin DsoReader::origin_of(Dso& dso, u64 offset, const std::string& name) {
  if (dso.kind != DsoKind::file) return {};
  return attempt(dso, name_problems_, [&](DsoContents& contents) {
    const auto table = symbols_of(dso, contents, nullptr);
    const auto address = table ? address_of(dso, contents, offset) : std::nullopt;
    return address ? table->origin_of(*address, name) : FunctionOrigin();
  });
}

DsoReader::DebugFiles DsoReader::debug_files_of(Dso& dso, DsoContents& contents) {
  const auto has_debug_data = [](const ElfRef& file) {
    return file && file->section(".debug_info") != nullptr && !file->is_relocatable();
  };
  if (dso.kind == DsoKind::kernel && !contents.binary) return {};
  const ElfRef debug =
      has_debug_data(contents.binary) ? contents.binary : debug_file_of(dso, contents);
  if (!has_debug_data(debug)) return {};
  const ElfRef shared = finder_.find_shared_debug_file(*debug);
  if (const auto wanted = debug->shared_debug_link().first; !shared && !wanted.empty()) {
    throw UnusableFile(fmt::format("{} not found", base_name_of(wanted)));
  }
  return {debug, shared};
}

std::shared_ptr<SourceTables> DsoReader::load_sources(Dso& dso, DsoContents& contents) {
  const auto [debug, shared] = debug_files_of(dso, contents);
  if (!debug) return nullptr;
  // The tables belong to the DSO, so it outlives these two.
  const auto find_split = [this, &dso](const std::string& name, const std::string& directory) {
    return finder_.find_split_file(dso, name, directory);
  };
  const auto on_missing = [this, &dso](const std::string& name) {
    source_problems_.note(dso.path,
                          fmt::format("{} is missing or of another build", base_name_of(name)));
  };
  const auto preloads = contents.preloads;
  return std::make_shared<SourceTables>(
      storage_,
      SourceTables::Files{debug, shared, find_split, on_missing,
                          [this, &dso, file = debug] { return finder_.find_package(dso, *file); }},
      options_.lines,
      (preloads && preloads->sources ? preloads->sources->take() : std::nullopt)
          .value_or(SourceTables::Inflated()));
}

std::vector<SourcePlace> DsoReader::source_at(Dso& dso, u64 offset) {
  if (dso.kind != DsoKind::file && dso.kind != DsoKind::kernel && dso.kind != DsoKind::vdso)
    return {};
  return attempt(dso, source_problems_, [&](DsoContents& contents) {
    const auto tables = sources_of(dso, contents);
    if (auto* go = !tables && options_.lines ? go_functions_of(contents) : nullptr) {
      const auto address = address_of(dso, contents, offset);
      const auto function = address ? go->function_at(*address) : std::nullopt;
      const auto [file, line] =
          function ? go->line_at(*function, *address) : std::pair<std::string, u32>();
      return std::vector<SourcePlace>{
          {"", file, line, {.file = "", .line = function ? go->start_line_of(*function) : 0}}};
    }
    const auto address = tables ? address_of(dso, contents, offset) : std::nullopt;
    return address ? tables->places_at(*address) : std::vector<SourcePlace>();
  });
}

std::optional<formats::FrameRule> DsoReader::frame_rule_at(Dso& dso, u64 offset,
                                                           unsigned register_count) {
  if (dso.kind != DsoKind::file && dso.kind != DsoKind::vdso) return std::nullopt;
  return attempt(dso, unwind_problems_,
                 [&](DsoContents& contents) -> std::optional<formats::FrameRule> {
                   if (!contents.binary) throw UnusableFile(open(dso).problem);
                   const auto address = contents.binary->address_of(offset);
                   if (!address) return std::nullopt;
                   if (!contents.frames) contents.frames = std::make_shared<FrameTables>(storage_);
                   const auto frames = contents.frames;
                   auto rule = frames->rule_at(
                       *contents.binary, [&] { return debug_file_of(dso, contents).get(); },
                       *address, register_count);
                   contents.frames = frames;
                   return rule;
                 });
}

bool DsoReader::is_in_plt(Dso& dso, u64 offset) {
  return dso.kind == DsoKind::file && attempt(dso, unwind_problems_, [&](DsoContents& contents) {
           return contents.binary &&
                  std::ranges::any_of(
                      contents.binary->sections(), [offset](const formats::ElfSection& section) {
                        return (section.name.starts_with(".plt") || section.name == ".iplt") &&
                               offset - section.offset < section.size;
                      });
         });
}

bool DsoReader::has_bytes_at(Dso& dso, u64 offset, Bytes expected) {
  return attempt(dso, unwind_problems_, [&](DsoContents& contents) {
    return contents.binary && offset + expected.size() <= contents.binary->source().size() &&
           std::ranges::equal(contents.binary->source().read(offset, expected.size()), expected);
  });
}
}  // namespace pipex::pipeline
