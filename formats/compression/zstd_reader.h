#pragma once

#include <functional>

#include "formats/compression/zstd_stream.h"

namespace pipex::formats {

// Inflates a zstd file that arrives in pieces, and may have several frames. Throws DecodeError, and
// UnusableFile for a frame whose window is too large.
class ZstdReader {
 public:
  ZstdReader(std::function<void(Bytes)> sink, u64 largest_window)
      : sink_(std::move(sink)), decoder_(largest_window), room_(256 * kKiB) {}

  void feed(Bytes piece);
  // Throws unless the last frame was whole.
  void finish() const;

 private:
  std::function<void(Bytes)> sink_;
  ZstdDecoder decoder_;
  Buffer room_;
  u64 fed_ = 0;
};

}  // namespace pipex::formats
