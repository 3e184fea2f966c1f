#pragma once

#include <map>

#include "formats/dwarf/dwarf_reader.h"
#include "pipeline/binaries/dso.h"
#include "pipeline/io/paged_array.h"
#include "pipeline/symbols/layered_ranges.h"

namespace pipex::pipeline {

// One level of the source behind an address.
struct SourcePlace {
  std::string function;  // As the debug data spells it; empty for the outer function.
  std::string file;
  u32 line = 0;
  formats::DwarfReader::Definition definition = {};  // Of the function, if lines are read.
};

// The inlined calls and the lines of one DSO, in little memory whatever their size. When a unit is
// first hit it gets an index from addresses to places in the debug data, from which each answer is
// then read. Throws UnusableFile and NoRoomOnDisk.
class SourceTables {
 public:
  struct Files {
    ElfRef debug, shared;
    formats::DwarfReader::FindSplitFile find_split;
    std::function<void(const std::string& name)> on_missing_split;
    std::function<ElfRef()> find_package = {};
  };
  // The compressed sections, inflated, by the file's build ID and the section's name.
  using Inflated =
      std::map<std::pair<formats::BuildId, std::string>, std::shared_ptr<formats::RandomAccess>>;

  // Adds the sections that `inflated` lacks. Touches nothing else but the files and the storage.
  static formats::DwarfUnit::Files open(const Storage& storage, const Files& files, bool with_lines,
                                        Inflated& inflated);
  // `inflated` spares that work, if it is of these files.
  SourceTables(const Storage& storage, Files files, bool with_lines, Inflated inflated = {});

  // Innermost first; the last is the outer function. Empty where there is no debug data.
  std::vector<SourcePlace> places_at(u64 address);
  // The function whose own code is at the address, with where that piece of it starts.
  struct Function {
    std::string name;
    u64 start;
  };
  std::optional<Function> function_at(u64 address);
  bool spill();

 private:
  struct FunctionPiece {
    u64 entry, start;
  };
  struct Unit {
    explicit Unit(const Storage& storage)
        : call_ranges(storage),
          line_ranges(storage),
          function_ranges(storage),
          calls(storage),
          rows(storage),
          functions(storage) {}
    bool spill() {
      return call_ranges.spill() && line_ranges.spill() && calls.spill() && rows.spill() &&
             function_ranges.spill() && functions.spill();
    }

    LayeredRanges call_ranges, line_ranges, function_ranges;
    PagedArray<formats::DwarfReader::Call> calls;
    PagedArray<formats::LineTable::Row> rows;
    PagedArray<FunctionPiece> functions;
    bool is_quickly_read = false;
  };

  std::shared_ptr<const Unit> unit(u64 offset);
  void recharge();

  Storage storage_;
  Files files_;
  bool holds_inflated_sections_ = false;  // In memory, for want of room on disk.
  bool is_reading_ = false;
  formats::DwarfUnit::Files sections_;
  formats::DwarfReader reader_;
  LayeredRanges unit_ranges_;
  PagedArray<u64> unit_offsets_;
  std::map<u64, std::shared_ptr<Unit>> units_;
  Charge charge_;
};

}  // namespace pipex::pipeline
