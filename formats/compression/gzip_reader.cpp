#include "formats/compression/gzip_reader.h"

#define ZLIB_CONST
#include <zlib.h>

#include "formats/errors.h"

namespace pipex::formats {

void GzipReader::Closer::operator()(z_stream* stream) const {
  inflateEnd(stream);
  delete stream;
}

GzipReader::GzipReader(std::function<void(Bytes)> sink)
    : sink_(std::move(sink)), stream_(new z_stream{}), room_(64 * kKiB) {
  constexpr int kGzipHeader = 16 + MAX_WBITS;
  if (inflateInit2(stream_.get(), kGzipHeader) != Z_OK) throw std::bad_alloc();
}

void GzipReader::feed(Bytes piece) {
  fed_ += piece.size();
  stream_->next_in = reinterpret_cast<const Bytef*>(piece.data());
  stream_->avail_in = static_cast<uInt>(piece.size());
  for (bool may_hold_more = false; stream_->avail_in > 0 || may_hold_more;) {
    if (is_between_members_) inflateReset(stream_.get());
    stream_->next_out = reinterpret_cast<Bytef*>(room_.data());
    stream_->avail_out = static_cast<uInt>(room_.size());
    const int result = inflate(stream_.get(), Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
      throw DecodeError(fed_ - stream_->avail_in, "the gzip data is damaged");
    is_between_members_ = result == Z_STREAM_END;
    may_hold_more = stream_->avail_out == 0 && !is_between_members_;
    sink_(Bytes(room_).first(room_.size() - stream_->avail_out));
  }
}

void GzipReader::finish() const {
  if (!is_between_members_) throw DecodeError(fed_, "the gzip data is cut short");
}

}  // namespace pipex::formats
