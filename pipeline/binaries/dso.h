#pragma once
#include <optional>

#include "formats/elf/elf_file.h"
#include "formats/elf/go_functions.h"
#include "formats/zip.h"
#include "pipeline/binaries/file_pool.h"
#include "pipeline/core/memory_budget.h"
#include "pipeline/core/on_demand.h"

namespace pipex::pipeline {
class SymbolTable;
class SourceTables;
class FrameTables;
struct DsoPreloads;

using ElfRef = std::shared_ptr<const formats::ElfFile>;

enum class DsoKind : u8 {
  file,
  vdso,
  kernel,
  module,
  kernel_symbol,  // A BPF program or trampoline, which is its own only symbol.
  anonymous,      // Generated code, if it is executable.
  special,        // Such as [vsyscall]: no file and no names.
};

struct MapTime {
  u64 record_time = 0;  // Zero if the map was there when the recording began.
  i64 version = 0;      // The wall time at which the file had last changed by then, if known.
};

// What the recording says about a mapped file.
struct DsoOrigin {
  bool is_in_kernel() const {
    return kind == DsoKind::kernel || kind == DsoKind::module || kind == DsoKind::kernel_symbol;
  }

  DsoKind kind = DsoKind::file;
  i32 machine = -1;
  std::string path;  // Without " (deleted)", and for the kernel without the reference symbol.
  bool was_deleted = false;
  formats::BuildId build_id;
  formats::FileIdentity identity;
  MapTime mapped;              // For the first time.
  formats::ZipMember member;   // If it has a size, the binary is that part of the file.
  bool id_is_by_name = false;  // It came from a record that names the path, not from the map.
  // The kernel's reference symbol and where it was, or zero if that was hidden.
  std::string reference_symbol;
  u64 reference_address = 0;
  u64 start = 0, size = 0, file_offset = 0;  // Of its first map, or the first of its code.
  // The latest map of its code, which leads to the file through /proc.
  i32 pid = 0;
  u64 latest_start = 0, latest_end = 0;
  bool in_other_mount_namespace = false;
};

// Why no file was found for a DSO. Only the reasons that callers act on have their own value.
enum class Miss : u8 { other, not_an_elf_file, another_build, replaced_while_recording };

// The file that was found for a DSO.
struct FoundBinary {
  std::shared_ptr<formats::RandomAccess> file = {};  // Null if there is none; `problem` says why.
  formats::BuildId build_id = {};
  bool is_verified = false;
  std::string container_root = {};  // Where the process's own debug files are, if not in ours.
  std::string problem = {};
  Miss miss = Miss::other;
  // The file's change time, if it was opened before the first timestamped record.
  // BinaryFinder::open later checks it against the time of the map.
  i64 unchecked_change = 0;
};

// What is loaded from a DSO's files, each part on its first use. Eviction shrinks or drops it.
struct DsoContents {
  explicit DsoContents(MemoryBudget& budget) : charge(budget, Owner::dsos, sizeof(DsoContents)) {}

  ElfRef binary;
  OnDemand<const formats::ElfFile> debug_file;
  OnDemand<SymbolTable> symbols;
  OnDemand<SourceTables> sources;
  OnDemand<formats::GoFunctions> go_functions;
  std::shared_ptr<FrameTables> frames;
  std::shared_ptr<DsoPreloads> preloads;
  u64 kernel_bias = 0;  // Added to a kernel address, it gives the address in the symbol table.
  Charge charge;
};

// One version of one mapped file, shared by all maps of it.
struct Dso : DsoOrigin {
  Dso(DsoOrigin origin, u64 unique_serial, MemoryBudget& budget)
      : DsoOrigin(std::move(origin)),
        serial(unique_serial),
        charge(budget, Owner::dsos, sizeof(Dso) + 3 * path.size() + 832) {}

  // As reports show it: "libc.so.6", "[kernel.kallsyms]", "[ext4]".
  std::string short_name() const;

  // Whether `perf inject --jit` made it, for one generated function.
  bool is_jitted_file() const;
  // Discards a file that was found by path before the namespace was known, unless the file is
  // verified or already loaded.
  void set_in_other_mount_namespace() {
    if (!in_other_mount_namespace && found && !found->is_verified && !contents) found.reset();
    in_other_mount_namespace = true;
  }

  u64 serial;  // Never reused, so it can key a cache that outlives the DSO.
  std::optional<FoundBinary> found;
  std::shared_ptr<DsoContents> contents;
  bool was_archived = false, is_being_fetched = false, was_mapped = false, has_code_map = false;
  bool shares_build_id = false;  // The recording gives its ID to a file of another name too.
  bool is_resident = false, was_evicted = false;
  u64 used_at = 0, mapped_in_round = 0;
  Charge charge;
};

// Tells the kind from the name and mode of a map.
DsoOrigin describe_map(const formats::MmapRecord& map, i32 machine);
}  // namespace pipex::pipeline
