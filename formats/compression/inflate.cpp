#include "formats/compression/inflate.h"

#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "formats/compression/zstd_stream.h"
#include "formats/errors.h"

namespace pipex::formats {
namespace {
// Consumes the start of the input and returns how much of the output it filled.
using InflateStep = std::function<std::size_t(Bytes& input, MutableBytes output)>;

InflateStep zlib_step() {
  const std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* done) {
    inflateEnd(done);
    delete done;
  });
  constexpr int kEitherHeader = 32 + MAX_WBITS;
  if (inflateInit2(stream.get(), kEitherHeader) != Z_OK) throw std::bad_alloc();
  return [stream](Bytes& input, MutableBytes output) {
    stream->next_in = reinterpret_cast<const Bytef*>(input.data());
    stream->next_out = reinterpret_cast<Bytef*>(output.data());
    const auto offered = stream->avail_in = static_cast<uInt>(std::min<u64>(input.size(), kGiB));
    const auto room = stream->avail_out = static_cast<uInt>(std::min<u64>(output.size(), kGiB));
    const int result = inflate(stream.get(), Z_NO_FLUSH);
    if (result < 0 && result != Z_BUF_ERROR) throw UnusableFile("its zlib data is damaged");
    input = input.subspan(offered - stream->avail_in);
    return std::size_t{room - stream->avail_out};
  };
}

InflateStep xz_step() {
  const std::shared_ptr<lzma_stream> stream(new lzma_stream{}, [](lzma_stream* done) {
    lzma_end(done);
    delete done;
  });
  if (lzma_stream_decoder(stream.get(), 128 * kMiB, 0) != LZMA_OK) throw std::bad_alloc();
  return [stream](Bytes& input, MutableBytes output) {
    stream->next_in = reinterpret_cast<const u8*>(input.data());
    stream->avail_in = input.size();
    stream->next_out = reinterpret_cast<u8*>(output.data());
    stream->avail_out = output.size();
    const lzma_ret result = lzma_code(stream.get(), LZMA_RUN);
    if (result != LZMA_OK && result != LZMA_STREAM_END)
      throw UnusableFile("its xz data is damaged");
    input = input.last(stream->avail_in);
    return output.size() - stream->avail_out;
  };
}

InflateStep zstd_step() {
  return [decoder = std::make_shared<ZstdDecoder>(128 * kMiB)](Bytes& input, MutableBytes output) {
    try {
      return decoder->decode(input, output);
    } catch (const std::length_error& error) {
      throw UnusableFile(error.what());
    }
  };
}

InflateStep step_for(Packing packing) {
  if (packing == Packing::zlib) return zlib_step();
  return packing == Packing::xz ? xz_step() : zstd_step();
}

std::size_t fill_by_steps(const InflateStep& step, Bytes& input, MutableBytes output) {
  std::size_t filled = 0;
  while (filled < output.size()) {
    const std::size_t before = input.size();
    const std::size_t made = step(input, output.subspan(filled));
    if (made == 0 && input.size() == before) break;
    filled += made;
  }
  return filled;
}
}  // namespace

std::optional<Packing> packing_of_file(Bytes start) {
  const auto text = as_text(start);
  if (text.starts_with("\x1f\x8b")) return Packing::zlib;
  if (text.starts_with("\3757zXZ")) return Packing::xz;
  if (text.starts_with("\x28\xb5\x2f\xfd")) return Packing::zstd;
  return std::nullopt;
}

void inflate_into(Packing packing, Bytes packed, MutableBytes target) {
  if (fill_by_steps(step_for(packing), packed, target) != target.size()) {
    throw UnusableFile("a compressed section is cut short");
  }
}

void inflate_in_pieces(Packing packing, RandomAccess& source, u64 offset, u64 size,
                       const std::function<bool(Bytes)>& sink) {
  constexpr u64 kPiece = 128 * kKiB;
  const auto step = step_for(packing);
  Buffer room(kPiece);
  for (u64 done = 0; done < size; done += kPiece) {
    const Buffer packed = source.read(offset + done, std::min(kPiece, size - done));
    Bytes rest = packed;
    for (std::size_t filled = room.size(); filled == room.size();) {
      filled = fill_by_steps(step, rest, room);
      if (filled > 0 && !sink(Bytes(room).first(filled))) return;
    }
    if (!rest.empty()) return;  // The data has ended before its room.
  }
}
}  // namespace pipex::formats
