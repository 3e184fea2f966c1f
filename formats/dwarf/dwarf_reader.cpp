#include "formats/dwarf/dwarf_reader.h"

#include <dwarf.h>
#include <algorithm>

#include "formats/elf/demangle.h"
#include "formats/errors.h"

namespace pipex::formats {
namespace {
constexpr u64 kMostPageBytes = 2 * kMiB;  // The kernel keeps the rest at hand.

bool may_hold_code(u16 tag) {
  switch (tag) {
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
      return true;
    default:
      return false;
  }
}

bool is_c(u64 language) {
  return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
         language == DW_LANG_C11 || language == DW_LANG_Go;
}

bool is_within_unit(u16 form) { return form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata; }
}  // namespace

DwarfUnit::Files DwarfReader::open(const ElfFile& file, const ElfFile* shared, bool with_lines,
                                   const PagedSection::Inflate& inflate) {
  if (file.section(".debug_info") == nullptr) throw UnusableFile("it has no debug data");
  auto own = std::make_shared<DwarfSections>(DwarfSections::of(file, "", inflate));
  if (with_lines) own->lines = PagedSection::of(file, ".debug_line", inflate);
  return {std::move(own), shared != nullptr ? std::make_shared<DwarfSections>(
                                                  DwarfSections::of(*shared, "", inflate))
                                            : nullptr};
}

DwarfReader::DwarfReader(DwarfUnit::Files files, Options options)
    : options_(std::move(options)),
      pages_(std::min(options_.cache_bytes / 2, kMostPageBytes)),
      own_{std::move(files)},
      shared_{{own_.files.shared, nullptr}} {}

u64 DwarfReader::Cached::memory_use() const {
  constexpr u64 kSplitFileBytes = 4 * kKiB;
  return sizeof(*this) + unit.memory_use() + (lines ? lines->memory_use() : 0) +
         (scopes ? scopes->memory_use() : 0) + (split ? split->memory_use() + kSplitFileBytes : 0);
}

u64 DwarfReader::memory_use() const {
  return pages_.memory_use() + other_units_bytes_ + (latest_ ? latest_->memory_use() : 0);
}

void DwarfReader::release_memory() {
  own_.units.clear();
  shared_.units.clear();
  latest_ = nullptr;
  other_units_bytes_ = 0;
  pages_.clear();
}

std::shared_ptr<DwarfReader::Cached> DwarfReader::unit_at(Source& source, u64 offset) {
  auto known = source.units.find(offset);
  if (known != source.units.end() && known->second == latest_) return latest_;
  if (latest_) other_units_bytes_ += latest_->memory_use();
  latest_ = nullptr;
  if (known != source.units.end()) {
    other_units_bytes_ -= std::min(other_units_bytes_, known->second->memory_use());
    return latest_ = known->second;
  }
  if (other_units_bytes_ > options_.cache_bytes / 2) {
    own_.units.clear();
    shared_.units.clear();
    other_units_bytes_ = 0;
  }
  return latest_ =
             source.units.emplace(offset, std::make_shared<Cached>(pages_, source.files, offset))
                 .first->second;
}

std::shared_ptr<DwarfReader::Cached> DwarfReader::unit_around(Source& source, u64 entry) {
  if (const auto after = source.units.upper_bound(entry);
      after != source.units.begin() && entry < std::prev(after)->second->unit.end())
    return unit_at(source, std::prev(after)->first);
  const PagedSection& info = source.files.own->info;
  auto& known = source.some_unit_offsets;
  const auto after = std::ranges::upper_bound(known, entry);
  SectionCursor cursor(pages_, info, after == known.begin() ? 0 : after[-1]);
  const u64 spacing = std::max(4 * kKiB, info.size / 16384);
  for (;;) {
    const u64 offset = cursor.position();
    if (known.empty() || offset >= known.back() + spacing) known.push_back(offset);
    cursor.seek(cursor.length().end);
    if (entry < cursor.position()) return unit_at(source, offset);
  }
}

// Entries can share a list, so a small file could otherwise give ranges without end.
void DwarfReader::count_range() {
  if (ranges_left_-- == 0) SectionCursor::fail();
}

void DwarfReader::for_each_unit_range(const std::function<void(u64, u64, u64)>& visit) {
  // .debug_aranges would be quicker, but clang leaves it out.
  const DwarfSections& sections = *own_.files.own;
  ranges_left_ = sections.info.size + sections.ranges.size + sections.range_lists.size;
  for (u64 offset = 0; offset + 4 < sections.info.size;) {
    // Linkers may pad between units.
    if (SectionCursor(pages_, sections.info, offset).number(4) == 0) {
      offset += 4;
      continue;
    }
    const DwarfUnit unit(pages_, own_.files, offset);
    unit.for_each_range(unit.root(), [&](u64 start, u64 end) {
      count_range();
      visit(offset, start, end);
    });
    offset = unit.end();
  }
}

std::shared_ptr<DwarfSections> DwarfReader::find_split_sections(const DwarfUnit& skeleton) {
  if (!was_package_sought_ && options_.find_package) {
    was_package_sought_ = true;
    if (const auto file = options_.find_package()) package_.emplace(*file, options_.inflate);
  }
  if (auto packed = package_ ? package_->sections_of(pages_, skeleton.split_id()) : nullptr)
    return packed;
  const std::string directory = skeleton.text_of(skeleton.root(), DwarfEntry::kDirectory);
  const auto file = options_.find_split(skeleton.text_of(skeleton.root(), DwarfEntry::kSplitName),
                                        directory.empty() ? "." : directory);
  return file ? std::make_shared<DwarfSections>(DwarfSections::of(*file, ".dwo", options_.inflate))
              : nullptr;
}

DwarfUnit* DwarfReader::entries_of(Cached& cached) {
  const DwarfUnit& skeleton = cached.unit;
  if (!skeleton.root().has(DwarfEntry::kSplitName)) return &cached.unit;
  // With -fsplit-dwarf-inlining, the skeleton keeps the inlined calls too.
  DwarfUnit* without_split = skeleton.root().has_children ? &cached.unit : nullptr;
  if (cached.was_split_sought) return cached.split ? &*cached.split : without_split;
  cached.was_split_sought = true;
  const auto sections = find_split_sections(skeleton);
  for (u64 offset = 0; sections && offset < sections->info.size;) {
    DwarfUnit unit(pages_, {sections, nullptr}, offset, &skeleton);
    if (unit.root().tag == DW_TAG_compile_unit && unit.split_id() == skeleton.split_id())
      return &cached.split.emplace(std::move(unit));
    offset = unit.end();
  }
  return without_split;
}

std::string DwarfReader::for_each_call(u64 offset, const std::function<void(const Call&)>& visit,
                                       const DwarfUnit::VisitRange& visit_range,
                                       const VisitFunction& visit_function) {
  enum class Scope : u8 { ignored, declarations, code };
  struct Level {
    Scope scope;
    u32 caller;
  };
  constexpr std::size_t kDeepest = 4096;
  const auto cached = unit_at(own_, offset);
  DwarfUnit* unit = entries_of(*cached);
  if (unit == nullptr) return cached->unit.text_of(cached->unit.root(), DwarfEntry::kSplitName);
  ranges_left_ = unit->end() - unit->offset() + unit->sections().range_lists.size +
                 own_.files.own->ranges.size;

  std::vector<Level> levels;
  if (unit->root().has_children) levels.push_back({Scope::declarations, Call::kNoCaller});
  SectionCursor cursor = unit->cursor_at(unit->first_child());
  DwarfEntry entry;
  for (u32 calls = 0; !levels.empty() && cursor.position() < unit->end();) {
    const u64 place = cursor.position();
    unit->read_entry(cursor, entry);
    if (entry.tag == 0) {
      levels.pop_back();
      continue;
    }
    Level inner = levels.back();
    if (entry.tag == DW_TAG_inlined_subroutine && inner.scope == Scope::code) {
      visit({place, static_cast<u32>(entry.number(DwarfEntry::kCallFile)),
             static_cast<u32>(entry.number(DwarfEntry::kCallLine)), inner.caller});
      unit->for_each_range(entry, [&](u64 start, u64 end) {
        count_range();
        visit_range(start, end);
      });
      inner.caller = calls++;
    } else if (entry.tag == DW_TAG_subprogram && inner.scope != Scope::ignored) {
      inner = {Scope::declarations, Call::kNoCaller};
      unit->for_each_range(entry, [&](u64 start, u64 end) {
        count_range();
        visit_function(place, start, end);
        inner.scope = Scope::code;
      });
    } else if (!may_hold_code(entry.tag)) {
      inner.scope = Scope::ignored;
    }
    if (!entry.has_children) continue;
    const u64 sibling =
        entry.has(DwarfEntry::kSibling) && is_within_unit(entry.values[DwarfEntry::kSibling].form)
            ? unit->offset() + entry.number(DwarfEntry::kSibling)
            : 0;
    if (inner.scope == Scope::ignored && sibling > cursor.position()) {
      cursor.seek(sibling);
      continue;
    }
    if (levels.size() == kDeepest) SectionCursor::fail();
    levels.push_back(inner);
  }
  return "";
}

std::optional<DwarfReader::EntryPlace> DwarfReader::origin_of(const EntryPlace& place,
                                                              const DwarfUnit& unit,
                                                              const DwarfEntry& entry) {
  const auto slot =
      entry.has(DwarfEntry::kOrigin) ? DwarfEntry::kOrigin : DwarfEntry::kSpecification;
  if (!entry.has(slot)) return std::nullopt;
  const DwarfValue link = entry.values[slot];
  if (is_within_unit(link.form)) return {{place.source, place.cached, unit.offset() + link.number}};
  Source& other = link.form == DW_FORM_ref_addr ? *place.source : shared_;
  if (link.form == DW_FORM_ref_sig8 || !other.files.own || &unit != &place.cached->unit)
    return std::nullopt;
  return {{&other, unit_around(other, link.number), link.number}};
}

// A definition leaves out the file or the line only if its declaration has the same one.
DwarfReader::Definition DwarfReader::definition_of(u64 offset, u64 entry) {
  constexpr int kMostLinks = 8;  // They can loop.
  Definition definition;
  bool has_file = false;
  std::optional<EntryPlace> place{{&own_, unit_at(own_, offset), entry}};
  for (int links = 0; place && links < kMostLinks && (!has_file || definition.line == 0); ++links) {
    DwarfUnit* unit = entries_of(*place->cached);
    if (unit == nullptr) break;
    DwarfEntry read;
    SectionCursor cursor = unit->cursor_at(place->offset);
    unit->read_entry(cursor, read);
    if (definition.line == 0)
      definition.line = static_cast<u32>(read.number(DwarfEntry::kDeclaredLine));
    if (!has_file && read.has(DwarfEntry::kDeclaredFile)) {
      has_file = true;
      // The line tables of a dwz file are not read.
      if (const LineTable* lines =
              place->source == &own_ ? lines_of(place->cached->unit.offset()) : nullptr)
        definition.file =
            lines->file_name(static_cast<u32>(read.number(DwarfEntry::kDeclaredFile)));
    }
    place = origin_of(*place, *unit, read);
  }
  return definition;
}

std::string DwarfReader::function_of(u64 offset, u64 entry) {
  constexpr int kMostSteps = 48;
  steps_left_ = kMostSteps;
  return name_of(own_, unit_at(own_, offset), entry, 0);
}

std::string DwarfReader::name_of(Source& source, const std::shared_ptr<Cached>& cached, u64 place,
                                 u32 ordinal) {
  DwarfUnit* unit = entries_of(*cached);
  if (unit == nullptr || --steps_left_ < 0) return "";
  DwarfEntry entry;
  SectionCursor cursor = unit->cursor_at(place);
  unit->read_entry(cursor, entry);
  const bool is_function = entry.tag == DW_TAG_subprogram || entry.tag == DW_TAG_inlined_subroutine;
  if (is_function && entry.has(DwarfEntry::kLinkageName))
    return unit->text_of(entry, DwarfEntry::kLinkageName);
  if (const auto origin = origin_of({&source, cached, place}, *unit, entry)) {
    std::string name = name_of(*origin->source, origin->cached, origin->offset, ordinal);
    if (!name.empty()) return name;
  }

  std::string name = unit->text_of(entry, DwarfEntry::kName);
  if (name.empty() && is_function) return "";
  // Only a lambda's type is commonly without a name and with a function.
  if (name.empty())
    name = entry.tag == DW_TAG_namespace ? "(anonymous namespace)"
                                         : "{lambda#" + std::to_string(ordinal) + '}';
  if (is_c(unit->root().number(DwarfEntry::kLanguage))) return name;
  if (!cached->scopes) {
    unit_at(source, cached->unit.offset());  // So that its growth is measured.
    cached->scopes.emplace(*unit);
  }
  const UnitScopes::Scope* scope = cached->scopes->around(place);
  const std::string outer =
      scope != nullptr ? demangle(name_of(source, cached, scope->entry, scope->ordinal)) : "";
  return outer.empty() ? name : outer + "::" + name;
}

u64 DwarfReader::size_of(u64 offset) {
  const DwarfUnit* unit = entries_of(*unit_at(own_, offset));
  return unit != nullptr ? unit->end() - unit->offset() : 0;
}

const LineTable* DwarfReader::lines_of(u64 offset) {
  if (own_.files.own->lines.size == 0) return nullptr;
  Cached& cached = *unit_at(own_, offset);
  if (!cached.lines && cached.unit.root().has(DwarfEntry::kLines))
    cached.lines.emplace(pages_, cached.unit);
  return cached.lines ? &*cached.lines : nullptr;
}

}  // namespace pipex::formats
