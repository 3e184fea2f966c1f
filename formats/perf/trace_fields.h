#pragma once

#include <vector>

#include "formats/perf/tracepoints.h"

namespace pipex::formats {

// A field that a tracepoint's format declares.
struct TraceField {
  enum class Kind : u8 { unsigned_number, signed_number, pointer, text, bytes };
  enum class Place : u8 { fixed, dynamic, relative };  // The last two hold where the value is.

  // All but those that every tracepoint has.
  static std::vector<TraceField> all_of(const Tracepoints& formats, u64 id);

  // Nothing if the raw data is too short.
  std::optional<std::string> value_in(Bytes raw) const;

  std::string name;
  u32 offset = 0, size = 0;
  Kind kind = Kind::unsigned_number;
  Place place = Place::fixed;
  bool is_foreign = false;
};

}  // namespace pipex::formats
