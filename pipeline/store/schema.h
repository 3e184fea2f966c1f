#pragma once

#include <array>
#include <string>
#include <vector>

#include "formats/row_binary.h"
#include "pipeline/profile/profile.h"

// The tables, which docs/fleet.md describes. Users keep them, so a change needs a new version.
namespace pipex::pipeline::schema {

constexpr u32 kVersion = 1;

enum Table : u8 { kFrames, kStacks, kWindows };  // In the order in which rows must be inserted.
struct Definition {
  std::string_view name, columns, engine;
};
inline constexpr std::array<Definition, 3> kTables{{
    {"frames",
     "id UInt64, function String, symbol String, defining_file String, file String, line UInt32, "
     "start_line UInt32, module String, build_id String, mode UInt8, is_inlined UInt8",
     "ReplacingMergeTree ORDER BY id"},
    {"stacks",
     "id UInt64, hash UInt64, frames Array(UInt64), comm String, state String, sample_labels "
     "String",
     "ReplacingMergeTree ORDER BY id"},
    // A row has a whole window, so the index is far denser than usual.
    {"windows",
     "id UInt64, steps_low Array(UInt8), steps_high Array(UInt64), samples Array(UInt64), "
     "periods Array(UInt64), start DateTime, length_ns UInt64, event String, unit String, "
     "recorded_event String, labels Array(String), label_set UInt64, sample_keys Array(String), "
     "has_counts UInt8, lost_samples UInt64, kept_samples UInt64, cut_stacks UInt64, "
     "is_damaged UInt8, was_throttled UInt8, period UInt64",
     "ReplacingMergeTree PARTITION BY toDate(start) ORDER BY (start, id) SETTINGS "
     "index_granularity = 32"},
}};

// Stacks that are inserted together get consecutive IDs. A window holds the steps from each ID to
// the next, which mostly fit their low byte, so that the rest compresses well.
constexpr std::string_view kStackIds =
    "arrayCumSum(arrayMap((low, high) -> low + high * 256, steps_low, steps_high))";

// The unit of an event whose periods are times.
constexpr std::string_view kTimeUnit = "nanoseconds";
std::string unit_of(const ProfileEvent& event);

// A hash of the bytes. It is not below kFirstId, and it leaves room for consecutive IDs.
u64 id_of(Bytes bytes);
constexpr u64 kFirstId = 16;

// Rows of the frames and stacks tables, without the leading `id` and `hash` columns. A frame's ID
// and a stack's hash are the hash of the encoded row.
struct Frame {
  std::string function, symbol, defining_file, file;
  u32 line = 0, start_line = 0;
  std::string module, build_id;
  u8 mode = 0, is_inlined = 0;

  void write(formats::RowWriter& row) const {
    row.put(function, symbol, defining_file, file, line, start_line, module, build_id, mode,
            is_inlined);
  }
  void read(formats::RowReader& row) {
    row.read(function, symbol, defining_file, file, line, start_line, module, build_id, mode,
             is_inlined);
  }
};

struct Stack {
  std::vector<u64> frames;  // The root first.
  std::string comm, state, sample_labels;

  void write(formats::RowWriter& row) const { row.put(frames, comm, state, sample_labels); }
  void read(formats::RowReader& row) { row.read(frames, comm, state, sample_labels); }
};

}  // namespace pipex::pipeline::schema
