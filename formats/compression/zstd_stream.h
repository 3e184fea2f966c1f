#pragma once
#include <memory>

#include "formats/bytes.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

// perf's compressed records are pieces of one zstd frame that is flushed but never closed.
namespace pipex::formats {
class ZstdDecoder {
 public:
  // Frames that need a window larger than `largest_window` are refused.
  explicit ZstdDecoder(u64 largest_window);

  // Consumes the start of `input` and returns how many bytes of `output` it filled. More may be
  // pending whenever the output is full. Throws UnusableFile, or std::length_error for the window.
  std::size_t decode(Bytes& input, MutableBytes output);
  bool is_between_frames() const { return is_between_frames_; }
  std::size_t memory_use() const;

 private:
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> context_;
  bool is_between_frames_ = true;
};

class ZstdEncoder {
 public:
  static constexpr int kHighestLevel = 22;

  // Shrinks the window and tables of high levels to use about `memory` bytes at most.
  ZstdEncoder(int level, u64 memory);

  // Replaces `output` with what a decoder needs in order to give all of `input`.
  void encode(Bytes input, Buffer& output);
  std::size_t memory_use() const;

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
};
}  // namespace pipex::formats
