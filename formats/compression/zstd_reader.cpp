#include "formats/compression/zstd_reader.h"

#include "formats/errors.h"

namespace pipex::formats {

void ZstdReader::feed(Bytes piece) {
  fed_ += piece.size();
  for (std::size_t size = 0;
       !piece.empty() || (size == room_.size() && !decoder_.is_between_frames());) {
    try {
      size = decoder_.decode(piece, room_);
    } catch (const UnusableFile& error) {
      throw DecodeError(fed_ - piece.size(), error.what());
    } catch (const std::length_error&) {
      throw UnusableFile(
          "its zstd window does not fit the --memory-limit; pipe it through zstdcat");
    }
    sink_(Bytes(room_).first(size));
  }
}

void ZstdReader::finish() const {
  if (!decoder_.is_between_frames()) throw DecodeError(fed_, "the zstd data is cut short");
}

}  // namespace pipex::formats
