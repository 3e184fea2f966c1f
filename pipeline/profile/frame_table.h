#pragma once

#include "formats/perf/constants.h"
#include "pipeline/core/intern_table.h"
#include "pipeline/core/sparse_vector.h"
#include "pipeline/core/string_pool.h"

namespace pipex::pipeline {

using FrameId = u32;  // Zero is none.

struct ProfileFrame {
  // As the line of a frame that has no file, and whose offset in its function is not known.
  static constexpr u32 kNoOffset = 1U << 31;

  u64 offset = 0;  // Zero in a named frame, unless addresses are told apart.
  u32 function_start = 0;
  u32 module = 0;         // Zero is "[unknown]".
  StringId function = 0;  // Zero if it has no name.
  StringId file = 0;
  u32 line = 0;                            // With no file, the offset in the function.
  StringId symbol = 0, defining_file = 0;  // Of the function, with Detail::origins.
  formats::CpuMode mode = formats::CpuMode::unknown;
  bool is_inlined = false;

  std::optional<u32> function_offset() const {
    return file == 0 && line != kNoOffset ? std::optional(line) : std::nullopt;
  }
};

// Numbers the distinct frames of a profile. Code without frame pointers leaves millions that differ
// only in their offsets, so what the frames of a function have in common is stored once.
class FrameTable {
 public:
  FrameTable();

  // `address` is kept only for a new frame.
  FrameId intern(const ProfileFrame& frame, u64 address = 0);
  // The same as `intern` for a frame that has only these two fields, but quicker.
  FrameId intern_unmapped(u64 offset, formats::CpuMode mode, u64 address) {
    return intern_place(unmapped(offset, mode), address);
  }

  [[gnu::always_inline]] ProfileFrame operator[](FrameId id) const {
    const Place& place = places_[id];
    const Function& function = functions_[place.function];
    return {.offset = place.offset,
            .function_start = function.start,
            .module = function.module,
            .function = function.name,
            .file = function.file,
            .line = place.line,
            .symbol = function.symbol,
            .defining_file = function.defining_file,
            .mode = function.mode,
            .is_inlined = function.is_inlined};
  }
  // The first address at which the frame was seen.
  u64 address_of(FrameId id) const { return addresses_.get(id).value_or(places_[id].offset); }
  u32 size() const { return places_.size(); }
  u64 memory_use() const {
    return places_.memory_use() + functions_.memory_use() + addresses_.memory_use();
  }

  void prefetch(FrameId id) const { formats::prefetch(&places_[id]); }
  void prefetch_unmapped(u64 offset, formats::CpuMode mode) const {
    places_.prefetch(unmapped(offset, mode));
  }

 private:
  struct Function {
    u32 start = 0, module = 0;
    StringId name = 0, file = 0, symbol = 0, defining_file = 0;
    formats::CpuMode mode = formats::CpuMode::unknown;
    bool is_inlined = false;
    // Only for frame zero. It also fills the padding, as keys are hashed as bytes.
    u16 is_none = 0;
  };
  struct Place {
    u64 offset = 0;
    u32 function = 0, line = 0;
  };

  // The constructor gives each mode's unmapped function the number of that mode.
  static Place unmapped(u64 offset, formats::CpuMode mode) {
    return {.offset = offset, .function = static_cast<u32>(mode)};
  }

  FrameId intern_place(const Place& place, u64 address) {
    const FrameId next = size();
    const FrameId id = places_.intern(place);
    if (id == next && address != place.offset) addresses_.add(id, address);
    return id;
  }

  // Each function's value is its frame with no offset or line. Most addresses resolve to that
  // frame, and finding it here avoids a cache miss in the larger `places_` table.
  InternTable<Function, FrameId> functions_;
  InternTable<Place> places_;
  SparseVector<u64> addresses_;  // By frame. An unmapped one has its address as its offset.
};

}  // namespace pipex::pipeline
