#pragma once
#include "formats/compression/zstd_stream.h"

namespace pipex::formats {
// Packs the kernel's records into COMPRESSED records. The recorder's own records stay outside, in
// their places, as perf leaves them.
class RecordCompressor {
 public:
  // What a reader must have room for; the COMPRESSED feature states it.
  static constexpr u32 kLargestBlock = 528384;

  RecordCompressor(int level, u64 memory) : encoder_(level, memory) {}

  // `records` are whole; only a payload may straddle calls.
  // The result is good until the next call.
  Bytes compress(Bytes records);

 private:
  void pack(Bytes records);

  ZstdEncoder encoder_;
  Buffer packed_, output_;
  u64 payload_left_ = 0;
};
}  // namespace pipex::formats
