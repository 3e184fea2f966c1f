#include "pipeline/symbols/locations.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/elf/demangle.h"
#include "formats/text/numbers.h"
#include "pipeline/core/reach.h"

namespace pipex::pipeline {
namespace {
constexpr u64 kLargeLocation = 4 * kKiB;  // Few programs have one, so most need not count names.
constexpr std::string_view kGeneratedModule = "[JIT] tid ";
}  // namespace

Locations::Locations(const JitCode::Surroundings& surroundings, DsoReader& reader,
                     const u64& input_epoch)
    : around_(surroundings),
      reader_(reader),
      generated_(surroundings, input_epoch),
      recent_(around_.budget, 4 * kMiB),
      charge_(around_.budget, Owner::caches) {
  clear();
}

bool Locations::is_over_budget() const {
  return charge_.bytes() > around_.budget.quota(quotas::kLocations);
}

void Locations::clear() {
  ++generation_;
  recent_.clear();
  tables_ = Tables();
  const StringId unknown = tables_.texts.intern("[unknown]");
  tables_.modules.push_back({unknown, unknown});
  tables_.locations.intern({});
  charge_.set(0);
}

u64 Locations::size_of(const Location& location) const {
  u64 size = text(location.function).size();
  for (const SourceFrame& source : sources_of(location))
    size += 64 + text(source.function).size() + text(source.file).size();
  return size;
}

u64 Locations::cost_of_large(std::span<const Frame> frames) const {
  u64 cost = 0;
  for (const Frame& frame : frames) {
    if (const u64 size = size_of((*this)[frame.location]); size >= kLargeLocation) cost += size;
  }
  return cost;
}

LocationId Locations::add(Key key, const Location& location) {
  const LocationId id = tables_.locations.intern(key, location);
  const bool is_large = size_of(location) >= kLargeLocation;
  has_large_locations_ = has_large_locations_ || is_large;
  if (id % 64 == 0 || is_large) {
    charge_.set(tables_.texts.memory_use() + vector_bytes(tables_.modules) +
                tables_.locations.memory_use() + vector_bytes(tables_.sources) +
                tables_.function_names.memory_use() + tables_.origins.memory_use() +
                table_bytes(tables_.module_indexes) + tables_.segment_bytes);
  }
  return id;
}

template <class Describe>
u32 Locations::module_for(u64 serial, Describe describe) {
  const auto [known, is_new] = tables_.module_indexes.try_emplace(serial, tables_.modules.size());
  if (is_new) tables_.modules.push_back(describe());
  return known->second;
}

LocationId Locations::find_user(Process& process, u64 address, u64 time,
                                AddressCache::Entry& entry) {
  const Map* map = process.maps.find(address);
  // A memory file is generated code if it has no ELF header.
  const bool is_generated = map != nullptr && map->may_be_generated_code() &&
                            (map->dso->kind == DsoKind::anonymous || !reader_.open(*map->dso).file);
  // What such an address means changes with time, so it is not remembered.
  if (is_generated) return in_generated_code(process, address, time, true);
  // A runtime may keep its code in any mapping that is not a readable ELF file.
  if (generated_.has_files(process) &&
      (map == nullptr || map->dso->kind == DsoKind::anonymous ||
       (map->dso->kind != DsoKind::vdso && !reader_.open(*map->dso).file))) {
    const LocationId id = in_generated_code(process, address, time, false);
    return id != kUnmapped || map == nullptr ? id
                                             : in_dso(*map->dso, map->offset_of(address), nullptr);
  }
  // Code without frame pointers leaves endless stray addresses, which would crowd out the real
  // ones.
  if (map == nullptr) return kUnmapped;
  entry = {address, process.maps.stamp(), in_dso(*map->dso, map->offset_of(address), nullptr)};
  return entry.value;
}

LocationId Locations::find_kernel(Machine& machine, u64 address) {
  const Map* map = machine.kernel_space_of(address).find(address);
  const Map* image = machine.kernel_image.at_or_after(0);
  if (map == nullptr && image != nullptr && image->is_near_past_end(address)) map = image;
  return map != nullptr ? in_dso(*map->dso, address, image != nullptr ? image->dso.get() : nullptr)
                        : kUnmapped;
}

bool Locations::name_function(Dso& dso, u64 offset, Dso* kernel, Location& location) {
  const auto symbol = reader_.symbol_at(dso, offset, kernel);
  if (!symbol) return false;
  auto& name =
      tables_.function_names.value(tables_.function_names.intern({dso.serial, symbol->start}));
  // Aliases can differ in size, so the name is that of the start, whichever offset is hit first.
  if (!name) {
    const std::string text = reader_.symbol_name(dso, offset - symbol->offset, kernel);
    name = tables_.texts.intern(text);
    if (around_.options.origins) {
      const FunctionOrigin origin = reader_.origin_of(dso, offset - symbol->offset, text);
      tables_.origins.intern(
          {location.module, symbol->start},
          {tables_.texts.intern(origin.symbol), tables_.texts.intern(origin.source_file)});
    }
  }
  location.function = *name;
  location.function_start = symbol->start;
  location.function_offset = static_cast<u32>(symbol->offset);
  if (around_.options.sizes)
    location.function_size = size_of_function(dso, offset, kernel, *symbol);
  return location.function != 0;
}

u32 Locations::size_of_function(Dso& dso, u64 offset, Dso* kernel, DsoReader::SymbolPlace symbol) {
  const auto holds = [&](u64 further) {
    const auto there = reader_.symbol_at(dso, offset + further, kernel);
    return there && there->start == symbol.start;
  };
  return static_cast<u32>(symbol.offset + reach_of(holds) + 1);
}

Module Locations::describe(Dso& dso) {
  Module module{tables_.texts.intern(dso.short_name()), tables_.texts.intern(dso.path),
                tables_.texts.intern(reader_.build_id(dso).hex()), dso.is_in_kernel()};
  module.segments = reader_.segments_of(dso);
  if (dso.kind == DsoKind::kernel && around_.options.kallsyms.empty()) {
    if (const auto* image = dynamic_cast<const PooledFile*>(reader_.open(dso).file.get()))
      module.kernel_image = tables_.texts.intern(image->path());
  }
  tables_.segment_bytes += vector_bytes(module.segments);
  return module;
}

LocationId Locations::in_dso(Dso& dso, u64 offset, Dso* kernel) {
  const Key key{dso.serial, offset};
  if (const auto known = tables_.locations.find(key)) return *known;
  // The kernel's map ends before its init text, which only a symbol shows to be the kernel's.
  if (dso.kind == DsoKind::kernel && dso.size != 0 && offset - dso.start >= dso.size &&
      !reader_.symbol_at(dso, offset, kernel))
    return kUnmapped;
  Location location{.offset = offset};
  location.module = module_for(dso.serial, [&] { return describe(dso); });
  // A signal handler returns to the very start of a trampoline, so stepping back misses it.
  if (!name_function(dso, offset, kernel, location) && offset % 16 == 15 && !dso.is_in_kernel()) {
    Location next = location;
    if (name_function(dso, offset + 1, kernel, next) &&
        (text(next.function) == "__restore_rt" || text(next.function).ends_with("sigreturn"))) {
      location = next;
      location.function_offset -= 1;
    }
  }
  if (around_.options.inlines || around_.options.lines)
    add_sources(reader_.source_at(dso, offset), location);
  return add(key, location);
}

LocationId Locations::in_dso_by_stretch(Dso& dso, u64 offset, u64 next, Dso* kernel,
                                        Stretch& stretch) {
  constexpr u64 kNear = 256;  // Further apart, two offsets are seldom in one function.
  const u64 step = offset - stretch.first.offset;
  // A stretch's last offset may be the byte before a signal trampoline.
  if (stretch.serial != dso.serial || step + 1 >= stretch.size) {
    const LocationId id = in_dso(dso, offset, kernel);
    stretch = {dso.serial, next - offset < kNear ? reader_.stretch_at(dso, offset, kernel) : 0,
               (*this)[id]};
    return id;
  }
  const Key key{dso.serial, offset};
  if (const auto known = tables_.locations.find(key)) return *known;
  const Location& first = stretch.first;
  Location location{offset, first.function_start, first.module, first.function,
                    first.function_start != 0 || first.function != 0
                        ? first.function_offset + static_cast<u32>(step)
                        : 0};
  location.function_size = first.function_size;
  if (around_.options.inlines || around_.options.lines)
    add_sources(reader_.source_at(dso, offset), location);
  return add(key, location);
}

void Locations::add_sources(std::vector<SourcePlace> places, Location& location) {
  if (!around_.options.inlines && !places.empty()) {
    places[0].definition = places.back().definition;
    places.resize(1);
    places[0].function.clear();
  }
  if (places.size() == 1 && places[0].line == 0 && places[0].file.empty()) return;
  location.first_source = static_cast<u32>(tables_.sources.size());
  location.source_count = static_cast<u16>(places.size());
  for (const auto& place : places) {
    tables_.sources.push_back(
        {tables_.texts.intern(around_.options.demangle ? formats::demangle(place.function)
                                                       : place.function),
         tables_.texts.intern(place.file), place.line, place.definition.line});
    if (around_.options.origins)
      tables_.sources.back().origin = {tables_.texts.intern(place.function),
                                       tables_.texts.intern(place.definition.file)};
  }
}

std::optional<i32> Locations::pid_of_generated(std::string_view module) {
  if (!module.starts_with(kGeneratedModule)) return std::nullopt;
  return formats::parse_number<i32>(module.substr(kGeneratedModule.size()));
}

std::string Locations::shown_name(const JitFunction& function) const {
  return around_.options.demangle ? formats::demangle(function.name) : function.name;
}

LocationId Locations::in_generated_code(Process& process, u64 address, u64 time, bool is_mapped) {
  const auto found = generated_.find(process, address, time);
  if (!found && !is_mapped) return kUnmapped;
  const JitCode& code = *process.jit->code;
  const bool revises = around_.options.revises_names;
  if (!found && !revises && !code.has_any_file()) note_unnamed_code(process.pid, code.problem());
  // A parent's function may be hit in several processes, and each is a module of its own.
  const u64 pair = tables_.code_pairs.intern({code.serial(), found ? found->owner->serial() : 0});
  const Key key{(found ? found->number : 0) | (pair + 1) << 36, address};
  if (const auto known = tables_.locations.find(key)) return *known;
  if (revises) generated_.note_hit(process, found.has_value());
  const JitFunction* function = found ? &found->owner->function(found->number) : nullptr;
  Location location{.offset = address};
  location.module = module_for(code.serial(), [&] {
    return Module{.name = tables_.texts.intern(fmt::format("{}{}", kGeneratedModule, process.pid)),
                  .path = tables_.texts.intern(JitFiles::perf_map_path(process.pid)),
                  .may_get_names = revises};
  });
  if (function != nullptr) {
    location.function = tables_.texts.intern(shown_name(*function));
    location.function_start = function->start;
    location.function_offset = static_cast<u32>(address - function->start);
    location.function_size = static_cast<u32>(function->code_size);
    const auto after = std::ranges::upper_bound(function->lines, location.function_offset, {},
                                                &formats::JitdumpRecord::Line::address);
    if (after != function->lines.begin())
      add_sources({{"", after[-1].file, after[-1].number}}, location);
  }
  return add(key, location);
}
}  // namespace pipex::pipeline
