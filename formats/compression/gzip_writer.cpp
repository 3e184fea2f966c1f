#include "formats/compression/gzip_writer.h"

#define ZLIB_CONST
#include <zlib.h>

namespace pipex::formats {
void GzipWriter::Closer::operator()(z_stream* stream) const {
  deflateEnd(stream);
  delete stream;
}

GzipWriter::GzipWriter(std::function<void(Bytes)> sink)
    : sink_(std::move(sink)), stream_(new z_stream{}), room_(64 * kKiB) {
  constexpr int kGzipHeader = 16 + MAX_WBITS;
  if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, kGzipHeader, 8, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    throw std::bad_alloc();
}

void GzipWriter::deflate_all(Bytes bytes, Part part) {
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = static_cast<uInt>(bytes.size());
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(room_.data());
    stream_->avail_out = static_cast<uInt>(room_.size());
    deflate(stream_.get(), part == Part::last ? Z_FINISH : Z_NO_FLUSH);
    sink_(Bytes(room_).first(room_.size() - stream_->avail_out));
  } while (stream_->avail_out == 0);
}
}  // namespace pipex::formats
