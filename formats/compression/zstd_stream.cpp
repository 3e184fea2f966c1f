#include "formats/compression/zstd_stream.h"

#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

#include "formats/errors.h"

namespace pipex::formats {
namespace {
int floor_log2(u64 value) { return 63 - std::countl_zero(value | 1); }
}  // namespace

ZstdDecoder::ZstdDecoder(u64 largest_window) : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                         std::clamp(floor_log2(largest_window), 10, 27));
}

std::size_t ZstdDecoder::decode(Bytes& input, MutableBytes output) {
  ZSTD_inBuffer in{input.data(), input.size(), 0};
  ZSTD_outBuffer out{output.data(), output.size(), 0};
  const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
  is_between_frames_ = result == 0;
  if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
    throw std::length_error("the zstd window is too large");
  }
  if (ZSTD_isError(result) != 0) throw UnusableFile(ZSTD_getErrorName(result));
  input = input.subspan(in.pos);
  return out.pos;
}

std::size_t ZstdDecoder::memory_use() const { return ZSTD_sizeof_DCtx(context_.get()); }

ZstdEncoder::ZstdEncoder(int level, u64 memory) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
  if (level <= 3) return;  // These need under 4 MiB as they are.
  // The window and two tables of four-byte entries each get a quarter. A window of at most 8 MiB
  // keeps the output readable under a small limit.
  const int quarter = std::clamp(floor_log2(memory / 4), 18, 25);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_windowLog, std::min(quarter, level < 17 ? 21 : 23));
  const int table = std::min(quarter - 2, 15 + level / 2);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_hashLog, table);
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_chainLog, table);
}

void ZstdEncoder::encode(Bytes input, Buffer& output) {
  ZSTD_inBuffer in{input.data(), input.size(), 0};
  std::size_t filled = 0;
  for (std::size_t pending = ZSTD_compressBound(input.size()); pending != 0;) {
    output.resize(filled + pending);
    ZSTD_outBuffer out{output.data(), output.size(), filled};
    pending = ZSTD_compressStream2(context_.get(), &out, &in, ZSTD_e_flush);
    if (ZSTD_isError(pending) != 0)
      throw std::runtime_error(std::string("zstd: ") + ZSTD_getErrorName(pending));
    filled = out.pos;
  }
  output.resize(filled);
}

std::size_t ZstdEncoder::memory_use() const { return ZSTD_sizeof_CCtx(context_.get()); }
}  // namespace pipex::formats
