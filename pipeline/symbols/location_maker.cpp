#include "pipeline/symbols/location_maker.h"

#include "formats/elf/demangle.h"
#include "pipeline/core/largest_distance.h"

namespace pipex::pipeline {

const Module& LocationMaker::module_of(Dso& dso) {
  const Module*& known = table_.module_slot(dso.serial);
  if (known != nullptr) return *known;
  Module module{.name = table_.name(dso.short_name()),
                .path = table_.name(dso.path),
                .build_id = table_.name(parts_.files.finder().build_id(dso).hex()),
                .segments = table_.keep_all<formats::ElfSegment>(parts_.files.segments_of(dso)),
                .number = table_.module_count(),
                .has_file = dso.found && dso.found->file};
  if (dso.kind == DsoKind::kernel && parts_.options.kallsyms.empty()) {
    if (const auto* image = dynamic_cast<const PooledFile*>(parts_.files.open(dso).file.get()))
      module.kernel_image = table_.name(image->path());
  }
  return *(known = table_.keep(module));
}

const Module& LocationMaker::module_of(const JitSource& source) {
  const Module*& known = table_.module_slot(source.code->serial());
  if (known == nullptr)
    known = table_.keep(Module{.name = table_.name(GeneratedCode::module_name(source.writer->pid)),
                               .path = table_.name(JitFiles::perf_map_path(source.writer->pid)),
                               .number = table_.module_count(),
                               .may_get_names = parts_.options.revises_names});
  return *known;
}

const NamedFunction* LocationMaker::unnamed_code_of(u64 serial, const Module& module) {
  const NamedFunction*& known = table_.function_slot({serial, ~u64{0}});
  return known != nullptr ? known : known = table_.keep(NamedFunction{&module});
}

bool LocationMaker::name_function(Dso& dso, u64 offset, Dso* kernel, Location& location) {
  const auto symbol = parts_.names.symbol_at(dso, offset, kernel);
  if (!symbol) return false;
  const NamedFunction*& known = table_.function_slot({dso.serial, symbol->start});
  if (known == nullptr) {
    // Aliases can differ in size, so the name is that of the start, whichever offset is hit first.
    const std::string name = parts_.names.symbol_name(dso, offset - symbol->offset, kernel);
    NamedFunction function{&module_of(dso), table_.name(name), symbol->start};
    if (parts_.options.origins) {
      const FunctionOrigin origin = parts_.names.origin_of(dso, offset - symbol->offset, name);
      function.origin = {table_.name(origin.symbol), table_.name(origin.source_file)};
    }
    known = table_.keep(function);
  }
  location.function = known;
  location.function_offset = static_cast<u32>(symbol->offset);
  const auto holds = [&](u64 further) {
    const auto there = parts_.names.symbol_at(dso, offset + further, kernel);
    return there && there->start == symbol->start;
  };
  if (parts_.options.sizes)
    location.function_size = static_cast<u32>(symbol->offset + largest_distance_where(holds) + 1);
  return !known->name->empty();
}

const Location& LocationMaker::in_dso(Dso& dso, u64 offset, Dso* kernel) {
  const LocationTable::Key key{dso.serial, offset};
  if (const Location* known = table_.find(key)) return *known;
  // The kernel's map ends before its init text, which only a symbol shows to be the kernel's.
  if (dso.kind == DsoKind::kernel && dso.size != 0 && offset - dso.start >= dso.size &&
      !parts_.names.symbol_at(dso, offset, kernel))
    return kUnmapped;
  Location location{.offset = offset};
  // A signal handler returns to the very start of a trampoline, so stepping back misses it.
  if (!name_function(dso, offset, kernel, location) && offset % 16 == 15 && !dso.is_in_kernel()) {
    Location next = location;
    if (name_function(dso, offset + 1, kernel, next) &&
        (next.name().text == "__restore_rt" || next.name().text.ends_with("sigreturn"))) {
      location = next;
      location.function_offset -= 1;
    }
  }
  if (location.function == nullptr) location.function = unnamed_code_of(dso.serial, module_of(dso));
  if (parts_.options.needs_sources()) add_sources(parts_.lines.source_at(dso, offset), location);
  const bool is_shared =
      !parts_.options.offsets && !location.name().empty() && location.source_count == 0;
  return is_shared ? table_.add_shared(key, location.function) : table_.add(key, location);
}

void LocationMaker::add_sources(std::vector<SourcePlace> places, Location& location) {
  if (places.empty()) return;
  if (!parts_.options.inlines) {
    places[0].definition = places.back().definition;
    places.resize(1);
    places[0].function.clear();
  }
  const bool has_line = places[0].line != 0 || !places[0].file.empty();
  if (places.size() == 1 && !(has_line && parts_.options.lines)) return;
  std::vector<SourceFrame> sources;
  for (const SourcePlace& place : places) {
    sources.push_back(
        {table_.name(parts_.options.demangle ? formats::demangle(place.function) : place.function),
         table_.name(place.file), place.line, place.definition.line});
    if (parts_.options.origins)
      sources.back().origin = {table_.name(place.function), table_.name(place.definition.file)};
  }
  location.first_source = table_.keep_all<SourceFrame>(sources).data();
  location.source_count = static_cast<u16>(sources.size());
}

const Location* LocationMaker::in_generated_code(JitSource& source, u64 address, u64 time,
                                                 bool is_mapped) {
  GeneratedCode& generated = parts_.generated_code;
  const auto found = generated.find(source, address, time);
  if (!found && !is_mapped) return nullptr;
  const JitCode& code = *source.code;
  const bool revises = parts_.options.revises_names;
  if (!found && !revises && !code.has_any_file())
    parts_.files.problems.note_unnamed_code(source.writer->pid, code.problem());
  // A parent's function may be hit in several processes, and each is a module of its own.
  const u64 pair = table_.number_of_pair(code.serial(), found ? found->owner->serial() : 0);
  const LocationTable::Key key{(found ? found->number : 0) | (pair + 1) << 36, address};
  if (const Location* known = table_.find(key)) return known;
  if (revises) generated.note_hit(source, found.has_value());
  Location location{.offset = address,
                    .function = unnamed_code_of(code.serial(), module_of(source))};
  if (found) {
    found->owner->warn_if_address_is_reused(found->number);
    const JitFunction& function = found->owner->function(found->number);
    const NamedFunction*& known = table_.function_slot({key.serial, function.start});
    if (known == nullptr)
      known = table_.keep(NamedFunction{
          &module_of(source), table_.name(generated.shown_name(function)), function.start});
    location.function = known;
    location.function_offset = static_cast<u32>(address - function.start);
    location.function_size = static_cast<u32>(function.code_size);
    const auto after = std::ranges::upper_bound(function.lines, location.function_offset, {},
                                                &formats::JitdumpRecord::Line::address);
    if (after != function.lines.begin())
      add_sources({{"", after[-1].file, after[-1].number}}, location);
  }
  return &table_.add(key, location);
}

}  // namespace pipex::pipeline
