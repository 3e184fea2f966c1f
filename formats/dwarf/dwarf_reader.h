#pragma once

#include <map>

#include "formats/dwarf/dwarf_package.h"
#include "formats/dwarf/line_table.h"
#include "formats/dwarf/unit_scopes.h"

namespace pipex::formats {

// The inlined calls and the lines in the DWARF of one binary, of any size. It holds only a cache,
// and hands lists to its caller item by item. libdw cannot do that: it keeps all that it has
// decoded, and needs whole sections in memory. Throws UnusableFile.
class DwarfReader {
 public:
  // Finds a .dwo file, given its name and the directory in which it was compiled. Null if it
  // cannot.
  using FindSplitFile = std::function<std::shared_ptr<const ElfFile>(const std::string& name,
                                                                     const std::string& directory)>;
  struct Options {
    FindSplitFile find_split;
    PagedSection::Inflate inflate;  // For .dwo files.
    u64 cache_bytes = 4 * kMiB;
    std::function<std::shared_ptr<const ElfFile>()> find_package = {};
  };
  struct Call {
    static constexpr u32 kNoCaller = ~u32{0};
    u64 entry = 0;
    u32 file = 0, line = 0;
    u32 caller = kNoCaller;  // The number of the inlined call that this one lies in.
    u32 unused = 0;
  };
  // For each range of a function, before the calls that are inlined in it.
  using VisitFunction = std::function<void(u64 entry, u64 start, u64 end)>;

  // `shared` is the file that dwz moved common parts to, if there is one.
  static DwarfUnit::Files open(const ElfFile& file, const ElfFile* shared, bool with_lines,
                               const PagedSection::Inflate& inflate);
  DwarfReader(DwarfUnit::Files files, Options options);

  // Units are known by their offsets.
  void for_each_unit_range(const std::function<void(u64 unit, u64 start, u64 end)>& visit);
  // Gives each call, outer ones first, and then its ranges. If the unit's .dwo file was not found,
  // it returns that name.
  std::string for_each_call(u64 unit, const std::function<void(const Call&)>& visit,
                            const DwarfUnit::VisitRange& visit_range,
                            const VisitFunction& visit_function);
  // In bytes, with its split unit.
  u64 size_of(u64 unit);
  // The linkage name, else the plain one with its scopes. Empty if there is neither.
  std::string function_of(u64 unit, u64 entry);
  // Where the function of an entry is defined. Either part may be unknown.
  struct Definition {
    std::string file;
    u32 line = 0;
  };
  Definition definition_of(u64 unit, u64 entry);
  // Null if the unit has none, or lines are left out. It is good until the reader is next used.
  const LineTable* lines_of(u64 unit);

  u64 memory_use() const;
  void release_memory();

 private:
  struct Cached {
    Cached(PageCache& pages, const DwarfUnit::Files& files, u64 offset)
        : unit(pages, files, offset) {}
    u64 memory_use() const;

    DwarfUnit unit;
    std::optional<LineTable> lines;
    std::optional<DwarfUnit> split;
    std::optional<UnitScopes> scopes;
    bool was_split_sought = false;
  };
  // A file whose entries may be referred to from other units.
  struct Source {
    DwarfUnit::Files files;
    std::vector<u64> some_unit_offsets = {};
    std::map<u64, std::shared_ptr<Cached>> units = {};
  };

  struct EntryPlace {
    Source* source;
    std::shared_ptr<Cached> cached;
    u64 offset;
  };

  std::shared_ptr<Cached> unit_at(Source& source, u64 offset);
  std::shared_ptr<Cached> unit_around(Source& source, u64 entry);
  // The unit that has the entries: null if it is split, and its file is missing.
  DwarfUnit* entries_of(Cached& cached);
  void count_range();
  std::shared_ptr<DwarfSections> find_split_sections(const DwarfUnit& skeleton);
  // The abstract origin or the specification of the entry at `place`, which `unit` has read.
  std::optional<EntryPlace> origin_of(const EntryPlace& place, const DwarfUnit& unit,
                                      const DwarfEntry& entry);
  // `ordinal` is as in UnitScopes. Each call spends `steps_left_`, since references can loop.
  std::string name_of(Source& source, const std::shared_ptr<Cached>& cached, u64 place,
                      u32 ordinal);

  Options options_;
  PageCache pages_;
  Source own_, shared_;
  // A cached unit grows with use, so the latest is measured only when the reader moves to another.
  std::shared_ptr<Cached> latest_;
  u64 other_units_bytes_ = 0, ranges_left_ = 0;
  int steps_left_ = 0;
  std::optional<DwarfPackage> package_;
  bool was_package_sought_ = false;
};

}  // namespace pipex::formats
