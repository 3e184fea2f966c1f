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
constexpr int kGzipHeader = 16 + MAX_WBITS, kEitherHeader = 32 + MAX_WBITS;

InflateStep zlib_step(int header) {
  const std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* done) {
    inflateEnd(done);
    delete done;
  });
  if (inflateInit2(stream.get(), header) != Z_OK) throw std::bad_alloc();
  return [stream](Bytes& input, MutableBytes output) {
    stream->next_in = reinterpret_cast<const Bytef*>(input.data());
    stream->next_out = reinterpret_cast<Bytef*>(output.data());
    const auto offered = stream->avail_in = static_cast<uInt>(std::min<u64>(input.size(), kGiB));
    const auto room = stream->avail_out = static_cast<uInt>(std::min<u64>(output.size(), kGiB));
    const int result = inflate(stream.get(), Z_NO_FLUSH);
    input = input.subspan(offered - stream->avail_in);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
      throw UnusableFile("its zlib data is damaged");
    return std::pair(std::size_t{room - stream->avail_out}, result == Z_STREAM_END);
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
    return std::pair(output.size() - stream->avail_out, result == LZMA_STREAM_END);
  };
}

InflateStep zstd_step(u64 window) {
  return [decoder = std::make_shared<ZstdDecoder>(window)](Bytes& input, MutableBytes output) {
    const std::size_t filled = decoder->decode(input, output);
    return std::pair(filled, decoder->is_between_frames());
  };
}

InflateStep step_for(Packing packing) {
  if (packing == Packing::zlib) return zlib_step(kEitherHeader);
  return packing == Packing::xz ? xz_step() : zstd_step(128 * kMiB);
}

std::size_t fill_by_steps(const InflateStep& step, Bytes& input, MutableBytes output) try {
  std::size_t filled = 0;
  while (filled < output.size()) {
    const std::size_t before = input.size();
    const std::size_t made = step(input, output.subspan(filled)).first;
    if (made == 0 && input.size() == before) break;
    filled += made;
  }
  return filled;
} catch (const std::length_error& error) {
  throw UnusableFile(error.what());
}
}  // namespace

std::optional<Packing> packing_of_file(Bytes start) {
  const auto text = as_text(start);
  if (text.starts_with("\x1f\x8b")) return Packing::zlib;
  if (text.starts_with("\3757zXZ")) return Packing::xz;
  if (text.starts_with("\x28\xb5\x2f\xfd")) return Packing::zstd;
  return std::nullopt;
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

PackedFileReader::PackedFileReader(Packing packing, std::function<void(Bytes)> sink,
                                   u64 largest_window)
    : is_gzip_(packing == Packing::zlib),
      sink_(std::move(sink)),
      step_(is_gzip_ ? zlib_step(kGzipHeader) : zstd_step(largest_window)),
      room_(is_gzip_ ? 64 * kKiB : 256 * kKiB) {}

void PackedFileReader::feed(Bytes piece) {
  fed_ += piece.size();
  for (std::size_t size = 0; !piece.empty() || (size == room_.size() && !is_between_members_);) {
    if (is_gzip_ && is_between_members_) step_ = zlib_step(kGzipHeader);
    try {
      std::tie(size, is_between_members_) = step_(piece, room_);
    } catch (const UnusableFile& error) {
      throw DecodeError(fed_ - piece.size(), is_gzip_ ? "the gzip data is damaged" : error.what());
    } catch (const std::length_error&) {
      throw UnusableFile(
          "its zstd window does not fit the --memory-limit; pipe it through zstdcat");
    }
    sink_(Bytes(room_).first(size));
  }
}

void PackedFileReader::finish() const {
  if (!is_between_members_)
    throw DecodeError(fed_, is_gzip_ ? "the gzip data is cut short" : "the zstd data is cut short");
}
}  // namespace pipex::formats
