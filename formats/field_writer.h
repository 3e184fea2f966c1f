#pragma once
#include <utility>

#include "formats/bytes.h"

namespace pipex::formats {
// Appends consecutive fields to a buffer.
class FieldWriter {
 public:
  explicit FieldWriter(bool foreign = false) : foreign_(foreign) {}

  template <std::integral T>
  FieldWriter& put(T value) {
    store(grow(sizeof(T)), foreign_ ? byte_swapped(value) : value);
    return *this;
  }

  FieldWriter& put_bytes(Bytes bytes) {
    if (!bytes.empty()) std::memcpy(grow(bytes.size()), bytes.data(), bytes.size());
    return *this;
  }

  FieldWriter& put_zeros(std::size_t count) {
    grow(count);
    return *this;
  }

  FieldWriter& pad_to(std::size_t step) { return put_zeros(align_up(size(), step) - size()); }

  // Text, NUL, and padding to a multiple of eight bytes.
  FieldWriter& put_name(std::string_view name) {
    return put_bytes(as_bytes(name)).put_zeros(1).pad_to(8);
  }

  FieldWriter& put_sized_text(std::string_view text) {
    const auto padded = static_cast<u32>(align_up(text.size() + 1, 64));
    return put(padded).put_bytes(as_bytes(text)).put_zeros(padded - text.size());
  }

  std::size_t size() const { return buffer_.size(); }
  Bytes bytes() const { return buffer_; }
  Buffer take() { return std::exchange(buffer_, {}); }

 private:
  std::byte* grow(std::size_t size) {
    buffer_.resize(buffer_.size() + size);
    return buffer_.data() + buffer_.size() - size;
  }

  Buffer buffer_;
  bool foreign_;
};
}  // namespace pipex::formats
