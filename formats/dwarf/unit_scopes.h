#pragma once

#include "formats/dwarf/dwarf_unit.h"

namespace pipex::formats {

// The namespaces, types and functions of a unit that contain functions. They are indexed here
// because a DWARF entry has no link to its parent. Throws UnusableFile.
class UnitScopes {
 public:
  struct Scope {
    u64 entry = 0, end = 0;
    u32 parent = 0;   // Plus one; zero for none.
    u32 ordinal = 0;  // Of an unnamed type, among those of its parent in source order.
  };

  explicit UnitScopes(DwarfUnit& unit);
  // Null if the entry is at the top.
  const Scope* around(u64 entry) const;
  u64 memory_use() const { return scopes_.capacity() * sizeof(Scope); }

 private:
  struct UnnamedType {
    u32 parent;  // As in Scope.
    u64 line, entry;
  };

  void number(std::vector<UnnamedType>& types);

  std::vector<Scope> scopes_;  // In the order of their entries.
};

}  // namespace pipex::formats
