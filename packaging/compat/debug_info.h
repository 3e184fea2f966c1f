#pragma once
#include <functional>

#include "formats/address_entry.h"
#include "formats/elf/elf_file.h"

namespace pipex::formats {
// What one compilation unit says about addresses, as flat tables .
struct UnitTables {
  static constexpr u32 kNoCaller = ~u32{0};
  struct InlinedCall {
    u32 function = 0, call_file = 0;  // Offsets in `texts`.
    u32 call_line = 0;
    u32 caller = kNoCaller;  // The inlined call that this one lies in.
  };
  struct Line {
    u32 file = 0, number = 0;
  };

  std::vector<AddressEntry> call_ranges;  // Disjoint; each leads to the innermost of `calls`.
  std::vector<InlinedCall> calls;
  std::vector<AddressEntry> line_ranges;  // Each leads to one of `lines`.
  std::vector<Line> lines;
  std::vector<char> texts{'\0'};
  std::string missing_split_file;  // Set if the unit's .dwo was not found.
};

// The DWARF of one binary. Throws UnusableFile.
class DebugInfo {
 public:
  // Finds a .dwo file, given its name and the directory in which it was compiled.
  using FindSplitFile = std::function<std::shared_ptr<const ElfFile>(const std::string& name,
                                                                     const std::string& directory)>;

  // `shared` is the file that dwz moved common parts to, if there is one.
  static u64 size_for(const ElfFile& file, const ElfFile* shared, bool with_lines);
  DebugInfo(const ElfFile& file, const ElfFile* shared, bool with_lines);

  // The ranges of the units, each leading to one of `unit_offsets`.
  std::vector<AddressEntry> list_units(std::vector<u64>& unit_offsets);
  UnitTables read_unit(u64 offset, const FindSplitFile& find_split_file);

  u64 memory_use() const { return memory_use_; }

 private:
  struct State;
  u64 memory_use_;
  std::shared_ptr<State> state_;
};
}  // namespace pipex::formats
