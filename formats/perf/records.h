#pragma once
#include <vector>

#include "formats/build_id.h"
#include "formats/field_writer.h"
#include "formats/perf/attr.h"

// Records other than samples. Decoders take a whole record, header included, and return views into
// it; `offset` is its place in the input, for errors.
namespace pipex::formats {
// What the kernel knows of a mapped file. All zeros means "nothing".
struct FileIdentity {
  u32 major = 0, minor = 0;
  u64 inode = 0, generation = 0;

  auto operator<=>(const FileIdentity&) const = default;
};

struct MmapRecord {
  static constexpr u32 kRead = 1, kWrite = 2, kExecute = 4;
  static constexpr u32 kShared = 1, kPrivate = 2, kHugePages = 0x40000;

  CpuMode mode = CpuMode::user;
  i32 pid = 0, tid = 0;
  u64 start = 0, size = 0, file_offset = 0;
  FileIdentity identity;
  BuildId build_id;  // Takes the place of `identity`.
  u32 protection = kRead | kExecute, flags = kPrivate;
  std::string_view path;

  // A runtime maps its jit-PID.dump only so that the recording names it.
  bool announces_jitdump() const;
  // Reads MMAP and MMAP2.
  static MmapRecord decode(Bytes record, u64 offset = 0);
  // Writes MMAP2.
  Buffer encode(Bytes trailer) const;
};

struct CommRecord {
  i32 pid = 0, tid = 0;
  bool is_exec = false;
  std::string_view name;

  static CommRecord decode(Bytes record, u64 offset = 0);
  Buffer encode(Bytes trailer) const;
};

// FORK and EXIT.
struct TaskRecord {
  i32 pid = 0, parent_pid = 0, tid = 0, parent_tid = 0;
  bool was_running = false;  // Made up for an existing task, whose own maps follow.

  static TaskRecord decode(Bytes record, u64 offset = 0);
  // Writes FORK, with no time.
  Buffer encode(Bytes trailer) const;
};

struct KsymbolRecord {
  u64 address = 0;
  u32 size = 0;
  u16 kind = 0, flags = 0;
  std::string_view name;

  bool is_removal() const { return (flags & 1) != 0; }
  static KsymbolRecord decode(Bytes record, u64 offset = 0);
};

struct NamespacesRecord {
  static constexpr std::size_t kMount = 5;
  i32 pid = 0, tid = 0;
  Words links;  // A device and an inode for each namespace.

  static NamespacesRecord decode(Bytes record, u64 offset = 0);
};

struct DeferredCallchainRecord {
  u64 cookie = 0;
  Words frames;

  static DeferredCallchainRecord decode(Bytes record, u64 offset = 0);
};

struct BuildIdRecord {
  static constexpr i32 kHost = -1;
  CpuMode mode = CpuMode::user;
  i32 machine = kHost;
  BuildId id;
  std::string_view path;

  static BuildIdRecord decode(Bytes record, u64 offset = 0);
  Buffer encode() const;
};

struct AttrRecord {
  Attr attr;
  std::vector<u64> ids;

  static AttrRecord decode(Bytes record, u64 offset, bool foreign);
  Buffer encode() const;
};

// Converts the CPU's counter to sample time.
struct TimeConversion {
  u64 shift = 0, multiplier = 0, zero = 0, cycles = 0, mask = 0;
  bool is_short = false;

  static TimeConversion decode(Bytes record, u64 offset = 0);
  u64 to_time(u64 counter) const;
};

// Starts a record. finish_record fills in its size, and throws std::length_error if that is over
// kMaxRecordSize.
FieldWriter begin_record(RecordType type, u16 misc = 0);
Buffer finish_record(FieldWriter& writer);

// Throws DecodeError unless the body of a record, without its trailer, holds all its fields.
void check_record(RecordType type, Bytes record, u64 offset);

// Some kernels overstate the size of three types, whose trailer then follows the payload at once.
// Returns where that payload ends, or zero for other types.
std::size_t end_of_payload(RecordType type, Bytes record);
}  // namespace pipex::formats
