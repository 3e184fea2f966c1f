#pragma once

#include "formats/dwarf/dwarf_unit.h"

namespace pipex::formats {

// A .dwp file, which holds the split units of one binary. Throws UnusableFile.
class DwarfPackage {
 public:
  DwarfPackage(const ElfFile& file, const PagedSection::Inflate& inflate)
      : whole_(DwarfSections::of(file, ".dwo", inflate)),
        index_(PagedSection::of(file, ".debug_cu_index", inflate)) {}

  // The unit's parts of the sections, as if they were its .dwo file. Null if it is not there.
  std::shared_ptr<DwarfSections> sections_of(PageCache& pages, u64 split_id) const;

 private:
  DwarfSections whole_;
  PagedSection index_;
};

}  // namespace pipex::formats
