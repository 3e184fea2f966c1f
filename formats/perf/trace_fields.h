#pragma once

#include <optional>
#include <vector>

#include "formats/perf/tracepoints.h"

namespace pipex::formats {

// A field that a tracepoint's format declares.
struct TraceField {
  enum class Kind : u8 { unsigned_number, signed_number, pointer, text, bytes };
  enum class Place : u8 { fixed, dynamic, relative };  // The last two store an offset and size.

  // All but those that every tracepoint has.
  static std::vector<TraceField> all_of(const Tracepoints& formats, u64 id);
  // Any field that is a number of 1, 2, 4 or 8 bytes.
  static std::optional<TraceField> number_named(const Tracepoints& formats, u64 id,
                                                std::string_view name);

  // Of such a field, unsigned. Zero if the raw data is too short.
  u64 number_in(Bytes raw) const;
  // Nothing if the raw data is too short.
  std::optional<std::string> value_in(Bytes raw) const;
  // Likewise. A text comes without its terminator.
  std::optional<Bytes> data_in(Bytes raw) const;
  // The number in that data, or the elements of an array with `separator` between them, in decimal.
  void append_numbers(std::string& out, Bytes data, char separator) const;

  std::string name;
  u32 offset = 0, size = 0;
  Kind kind = Kind::unsigned_number;
  Place place = Place::fixed;
  bool is_foreign = false;
  u32 element_size = 1;  // This and the next field apply only to Kind::bytes.
  bool has_signed_elements = false;
};

}  // namespace pipex::formats
