#include "formats/dwarf/unit_scopes.h"

#include <dwarf.h>
#include <algorithm>

namespace pipex::formats {

UnitScopes::UnitScopes(DwarfUnit& unit) {
  constexpr std::size_t kMostScopes = 65536, kDeepest = 4096;
  struct Level {
    u32 scope;  // Plus one.
    bool is_own = false, holds_function = false;
    std::size_t types_before = 0;
  };
  std::vector<UnnamedType> types;
  std::vector<Level> levels;
  if (unit.root().has_children) levels.push_back({0});
  SectionCursor cursor = unit.cursor_at(unit.first_child());
  DwarfEntry entry;
  while (!levels.empty() && levels.size() < kDeepest && cursor.position() < unit.end()) {
    const u64 place = cursor.position();
    unit.read_entry(cursor, entry);
    if (entry.tag == 0) {
      const Level done = levels.back();
      levels.pop_back();
      if (done.is_own) scopes_[done.scope - 1].end = cursor.position();
      if (done.is_own && !done.holds_function) {
        scopes_.resize(done.scope - 1);
        types.resize(done.types_before);
      }
      if (!levels.empty()) levels.back().holds_function |= done.holds_function;
      continue;
    }
    Level& outer = levels.back();
    // One with a linkage name needs no scope.
    if (entry.tag == DW_TAG_subprogram && entry.has(DwarfEntry::kName) &&
        !entry.has(DwarfEntry::kLinkageName))
      outer.holds_function = true;
    if (!entry.has_children) continue;
    const bool is_type = entry.tag == DW_TAG_class_type || entry.tag == DW_TAG_structure_type ||
                         entry.tag == DW_TAG_union_type;
    if ((!is_type && entry.tag != DW_TAG_namespace && entry.tag != DW_TAG_subprogram) ||
        scopes_.size() == kMostScopes) {
      levels.push_back({.scope = outer.scope});
      continue;
    }
    if (is_type && !entry.has(DwarfEntry::kName) && types.size() < kMostScopes)
      types.push_back({outer.scope, entry.number(DwarfEntry::kDeclaredLine), place});
    scopes_.push_back({place, unit.end(), outer.scope});
    levels.push_back(
        {.scope = static_cast<u32>(scopes_.size()), .is_own = true, .types_before = types.size()});
  }
  scopes_.shrink_to_fit();
  number(types);
}

// gcc lists the lambdas of inner blocks last, but its symbols number them in source order.
void UnitScopes::number(std::vector<UnnamedType>& types) {
  std::ranges::sort(types, {}, [](const UnnamedType& type) {
    return std::tie(type.parent, type.line, type.entry);
  });
  for (std::size_t at = 0, first = 0; at < types.size(); ++at) {
    if (types[at].parent != types[first].parent) first = at;
    const auto scope = std::ranges::lower_bound(scopes_, types[at].entry, {}, &Scope::entry);
    if (scope != scopes_.end() && scope->entry == types[at].entry)
      scope->ordinal = static_cast<u32>(at - first + 1);
  }
}

const UnitScopes::Scope* UnitScopes::around(u64 entry) const {
  auto number = static_cast<std::size_t>(
      std::ranges::lower_bound(scopes_, entry, {}, &Scope::entry) - scopes_.begin());
  while (number != 0 && scopes_[number - 1].end <= entry) number = scopes_[number - 1].parent;
  return number != 0 ? &scopes_[number - 1] : nullptr;
}

}  // namespace pipex::formats
