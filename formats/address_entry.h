#pragma once
#include "formats/bytes.h"

namespace pipex::formats {
// One row of a table that is searched by address. `ref` leads to whatever else is known of it.
struct AddressEntry {
  u64 start = 0;
  u32 size = 0, ref = 0;

  bool holds(u64 address) const { return address - start < size; }
};
}  // namespace pipex::formats
