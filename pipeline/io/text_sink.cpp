#include "pipeline/io/text_sink.h"

namespace pipex::pipeline {

void TextSink::write_in_pieces(std::string_view text) {
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, kMostReserved);
    commit(std::copy(piece.begin(), piece.end(), reserve(piece.size())));
    text.remove_prefix(piece.size());
  }
}

void TextBuffer::make_room(std::size_t size) {
  const std::string_view old = text();
  if (old.size() + size > most_bytes_) throw TooLong();
  const std::size_t capacity = 2 * (old.size() + size);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity);  // NOLINT(*-avoid-c-arrays)
  at_ = std::copy(old.begin(), old.end(), larger.get());
  end_ = larger.get() + capacity;
  start_ = std::move(larger);
}

}  // namespace pipex::pipeline
