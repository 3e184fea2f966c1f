#pragma once
#include "pipeline/core/intern_table.h"
#include "pipeline/core/string_pool.h"
#include "pipeline/processes/machine.h"
#include "pipeline/symbols/address_cache.h"
#include "pipeline/symbols/dso_reader.h"
#include "pipeline/symbols/generated_code.h"
#include "pipeline/symbols/jit_code.h"

namespace pipex::pipeline {
// A DSO as results name it.
struct Module {
  StringId name = 0, path = 0, build_id = 0;
  bool is_in_kernel = false;
  std::vector<formats::ElfSegment> segments = {};  // They turn offsets into ELF addresses.
  StringId kernel_image = 0;   // The path of the vmlinux that names its addresses, if one does.
  bool may_get_names = false;  // Its addresses with no name are looked up again at the end.
};

// A FunctionOrigin, in the texts of the locations. Both are zero unless origins are asked for.
struct OriginTexts {
  StringId symbol = 0, source_file = 0;
};

struct SourceFrame {
  StringId function = 0;  // Zero for the outer function, which the symbol table names.
  StringId file = 0;
  u32 line = 0;
  u32 start_line = 0;  // Of the function.
  OriginTexts origin = {};
};

// All that is known of one offset in one DSO. It points into no DSO, so it survives eviction.
struct Location {
  u64 offset = 0;          // In the file; an address for the kernel and for generated code.
  u64 function_start = 0;  // Tells apart functions of one name.
  u32 module = 0;
  StringId function = 0;    // Zero if it has no name.
  u32 function_offset = 0;  // Wraps to -1 for the byte before a signal trampoline.
  u32 first_source = 0;
  u16 source_count = 0;
  u32 function_size = 0;  // If it is asked for, and known.
};

// Resolves each (DSO, offset) once. It is only a cache: when it outgrows its memory quota
// it starts afresh, with a new generation, and results must not depend on that.
class Locations {
 public:
  Locations(const JitCode::Surroundings& surroundings, DsoReader& reader, const u64& input_epoch);

  // `address` is looked up as it is: the caller steps back from a return address.
  LocationId of_user(Process& process, u64 address, u64 time) {
    if (!process.maps.may_hold(address) && !generated_.has_files(process)) return kUnmapped;
    auto& entry = recent_.entry(process.maps.stamp(), address);
    if (entry.address == address && entry.stamp == process.maps.stamp()) return entry.value;
    return find_user(process, address, time, entry);
  }
  LocationId of_kernel(Machine& machine, u64 address) {
    auto& entry = recent_.entry(machine.kernel_stamp(), address);
    if (entry.address != address || entry.stamp != machine.kernel_stamp())
      entry = {address, machine.kernel_stamp(), find_kernel(machine, address)};
    return entry.value;
  }
  // For an address that is not in generated code. `kernel` is as for DsoReader::symbol_at.
  LocationId in_dso(Dso& dso, u64 offset, Dso* kernel);
  GeneratedCode& generated_code() { return generated_; }
  // The PID of a module of generated code, by its name.
  static std::optional<i32> pid_of_generated(std::string_view module);
  std::string shown_name(const JitFunction& function) const;
  // For the warning on missing symbols.
  void note_unnamed_code(i32 pid, std::string_view problem) {
    reader_.note_unnamed_code(pid, problem);
  }
  // For when a DSO turns out to be another file.
  void forget_addresses() { recent_.clear(); }
  // Starts fetching what a lookup soon after will read.
  void prefetch(u32 stamp, u64 address) { formats::prefetch(&recent_.entry(stamp, address)); }

  const Location& operator[](LocationId id) const { return tables_.locations.value(id); }
  void prefetch(LocationId id) const { formats::prefetch(&tables_.locations.value(id)); }
  const Module& module_of(const Location& location) const {
    return tables_.modules[location.module];
  }
  // Innermost first; the last is the outer function. Empty where nothing was inlined and no line is
  // known.
  std::span<const SourceFrame> sources_of(const Location& location) const {
    return std::span(tables_.sources).subspan(location.first_source, location.source_count);
  }
  // Of the outer function, as the symbol table has it.
  OriginTexts origin_of(const Location& location) const {
    const auto id = tables_.origins.find({location.module, location.function_start});
    return id ? tables_.origins.value(*id) : OriginTexts();
  }
  std::string_view text(StringId id) const { return tables_.texts[id]; }
  // A bound on what these frames can add to a result. It depends on them alone.
  u64 cost_of(std::span<const Frame> frames) const {
    return 32 * frames.size() + (has_large_locations_ ? cost_of_large(frames) : 0);
  }
  std::size_t size() const { return tables_.locations.size(); }

  u64 generation() const { return generation_; }
  bool is_over_budget() const;
  // Only between batches, since it makes every LocationId stale.
  void clear();

 private:
  friend class LocationBatch;
  struct Key {
    u64 serial, offset;
  };
  struct Tables {
    StringPool texts;
    std::vector<Module> modules;
    InternTable<Key, Location> locations;
    std::vector<SourceFrame> sources;
    InternTable<Key, std::optional<StringId>> function_names;
    InternTable<Key, OriginTexts> origins;  // By the module's number and the function's start.
    boost::unordered_flat_map<u64, u32> module_indexes;
    InternTable<Key>
        code_pairs;  // The serials of a process's JitCode and of the one that names a function.
    u64 segment_bytes = 0;
  };
  // Offsets of one DSO that are all in one function, or all in none.
  struct Stretch {
    u64 serial = 0, size = 0;
    Location first;
  };

  // As `in_dso`, for rising offsets. `next` is the offset that will follow.
  LocationId in_dso_by_stretch(Dso& dso, u64 offset, u64 next, Dso* kernel, Stretch& stretch);
  LocationId find_user(Process& process, u64 address, u64 time, AddressCache::Entry& entry);
  LocationId find_kernel(Machine& machine, u64 address);
  Module describe(Dso& dso);
  LocationId in_generated_code(Process& process, u64 address, u64 time, bool is_mapped);
  bool name_function(Dso& dso, u64 offset, Dso* kernel, Location& location);
  u32 size_of_function(Dso& dso, u64 offset, Dso* kernel, DsoReader::SymbolPlace symbol);
  void add_sources(std::vector<SourcePlace> places, Location& location);
  template <class Describe>
  u32 module_for(u64 serial, Describe describe);
  LocationId add(Key key, const Location& location);
  u64 size_of(const Location& location) const;
  u64 cost_of_large(std::span<const Frame> frames) const;

  JitCode::Surroundings around_;
  DsoReader& reader_;
  GeneratedCode generated_;
  AddressCache recent_;
  Tables tables_;
  u64 generation_ = 0;
  bool has_large_locations_ = false;
  Charge charge_;
};
}  // namespace pipex::pipeline
