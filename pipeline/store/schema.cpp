#include "pipeline/store/schema.h"

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace pipex::pipeline::schema {

std::string unit_of(const ProfileEvent& event) {
  return event.counts_nanoseconds ? std::string(kTimeUnit) : event.unit;
}

u64 id_of(Bytes bytes) {
  return std::clamp<u64>(XXH64(bytes.data(), bytes.size(), 0), kFirstId, ~u64{0} << 32);
}

}  // namespace pipex::pipeline::schema
