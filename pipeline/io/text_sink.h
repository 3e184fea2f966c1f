#pragma once

#include <algorithm>
#include <memory>
#include <string_view>

#include "formats/bytes.h"

namespace pipex::pipeline {

// Where text is written to: an output, or a buffer in memory.
class TextSink {
 public:
  static constexpr std::size_t kMostReserved = 256 * kKiB;

  TextSink() = default;
  TextSink(const TextSink&) = delete;
  TextSink& operator=(const TextSink&) = delete;
  virtual ~TextSink() = default;

  // Room for `size` bytes, at most kMostReserved. `commit` takes the end of the used part.
  char* reserve(std::size_t size) {
    if (size > static_cast<std::size_t>(end_ - at_)) [[unlikely]]
      make_room(size);
    return at_;
  }
  void commit(char* end) { at_ = end; }

  // Up to kMostReserved bytes stay together in one buffer.
  [[gnu::always_inline]] void write(std::string_view text) {
    if (text.size() > static_cast<std::size_t>(end_ - at_)) [[unlikely]]
      return write_in_pieces(text);
    at_ = std::copy(text.begin(), text.end(), at_);
  }
  void write(Bytes bytes) { write(formats::as_text(bytes)); }

 protected:
  virtual void make_room(std::size_t size) = 0;

  char *at_ = nullptr, *end_ = nullptr;

 private:
  void write_in_pieces(std::string_view text);
};

// Text in memory. Unlike a string, it does not clear the room that it reserves.
class TextBuffer final : public TextSink {
 public:
  struct TooLong {};

  // A write that needs more room than about `most_bytes` throws TooLong.
  explicit TextBuffer(std::size_t most_bytes = ~std::size_t{0}) : most_bytes_(most_bytes) {}

  std::string_view text() const { return {start_.get(), at_}; }
  void clear() { at_ = start_.get(); }

 private:
  void make_room(std::size_t size) override;

  std::size_t most_bytes_;
  std::unique_ptr<char[]> start_;  // NOLINT(*-avoid-c-arrays): a vector would clear its memory.
};

}  // namespace pipex::pipeline
