#pragma once
#include <map>

#include "formats/dwarf/debug_info.h"
#include "pipeline/symbols/address_index.h"

namespace pipex::pipeline {
// One level of the source behind an address.
struct SourcePlace {
  std::string function;  // As the debug data spells it; empty for the outer function.
  std::string file;
  u32 line = 0;
};

// The inlined calls and the lines of one DSO. A compilation unit is turned into flat tables when it
// is first hit, so libdw is needed again, after an eviction, only for units not yet seen.
// Throws UnusableFile.
class SourceTables {
 public:
  struct Files {
    std::shared_ptr<const formats::ElfFile> debug, shared;
    formats::DebugInfo::FindSplitFile find_split;
    std::function<void(const std::string& name)> on_missing_split;
  };

  // The debug data, inflated, with its units listed.
  struct Opened {
    std::shared_ptr<formats::DebugInfo> handle;
    std::vector<u64> unit_offsets;
    std::vector<AddressEntry> unit_ranges;

    // Touches nothing but the files.
    static Opened read(const formats::ElfFile& debug, const formats::ElfFile* shared,
                       bool with_lines);
  };

  // What opening takes, with room for inflating and for what libdw builds.
  static u64 size_for(const formats::ElfFile& debug, const formats::ElfFile* shared,
                      bool with_lines);
  // `opened` spares the work, if it is of these files.
  SourceTables(const Storage& storage, Files files, bool with_lines,
               std::optional<Opened> opened = std::nullopt);

  // Innermost first; the last is the outer function. Empty where there is no debug data.
  std::vector<SourcePlace> places_at(u64 address);
  bool spill();

 private:
  struct Unit {
    Unit(const Storage& storage, formats::UnitTables tables);
    AddressIndex call_ranges, line_ranges;
    SpillableArray<formats::UnitTables::InlinedCall> calls;
    SpillableArray<formats::UnitTables::Line> lines;
    SpillableArray<char> texts;
  };
  void make_room_to_open();
  std::shared_ptr<formats::DebugInfo> open();
  const Unit& unit(u32 index);

  Storage storage_;
  Files files_;
  bool with_lines_;
  std::shared_ptr<formats::DebugInfo> handle_;
  std::vector<u64> unit_offsets_;
  AddressIndex unit_ranges_;
  std::map<u32, Unit> units_;
  Charge handle_charge_, charge_;
};
}  // namespace pipex::pipeline
