#pragma once
#include <bitset>

#include "formats/perf/constants.h"

namespace pipex::formats {
// The first 16 bytes, which both formats share.
struct Preamble {
  static constexpr std::size_t kSize = 16;
  bool foreign = false;
  u64 header_size = kSize;

  bool is_pipe_format() const { return header_size == kSize; }
  // If the bytes are not perf data, throws UnusableFile with what they seem to be: "is empty".
  static Preamble decode(Bytes start);
  Buffer encode() const;
};

struct FileSection {
  u64 offset = 0, size = 0;
};

struct FileHeader {
  static constexpr std::size_t kSize = 104;
  u64 attr_entry_size = 0;
  FileSection attrs, data;
  std::bitset<feature::kCount> features;

  static FileHeader decode(Bytes start, const Preamble& preamble);
  Buffer encode() const;
};
}  // namespace pipex::formats
