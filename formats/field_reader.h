#pragma once
#include <string>

#include "formats/bytes.h"
#include "formats/errors.h"

namespace pipex::formats {
// Reads consecutive fields, and is the one place where their bounds are checked.
class FieldReader {
 public:
  // `offset` is where `bytes` begins in the input, so that errors point into the user's file.
  explicit FieldReader(Bytes bytes, u64 offset = 0, bool foreign = false)
      : bytes_(bytes), offset_(offset), foreign_(foreign) {}

  // Reads numbers of the other byte order and leaves them in the host's, so that a decoder doubles
  // as a converter.
  static FieldReader converting(MutableBytes bytes, u64 offset) {
    FieldReader reader(bytes, offset, true);
    reader.converted_ = bytes.data();
    return reader;
  }

  // For a copy that looks ahead and must change nothing.
  void stop_converting() { converted_ = nullptr; }

  template <std::integral T>
  T read(const char* field) {
    T value = load<T>(take(sizeof(T), field).data());
    if (foreign_) [[unlikely]] {
      value = byte_swapped(value);
      if (converted_ != nullptr) store(converted_ + position_ - sizeof(T), value);
    }
    return value;
  }

  // An unsigned number of 1, 2, 4 or 8 bytes.
  u64 number(unsigned size, const char* field) {
    if (size == 8) return read<u64>(field);
    if (size == 4) return read<u32>(field);
    return size == 2 ? read<u16>(field) : read<u8>(field);
  }

  Bytes take(u64 size, const char* field) {
    if (size > remaining()) too_short(field);
    position_ += size;
    return bytes_.subspan(position_ - size, size);
  }

  // `count` groups of `width` words each.
  Words words(u64 count, const char* field, u64 width = 1) {
    if (count > remaining() / (8 * width)) too_short(field);
    const Words result(bytes_.data() + position_, count * width);
    if (converted_ == nullptr) {
      position_ += 8 * result.size();
    } else {
      for (std::size_t i = 0; i < result.size(); ++i) read<u64>(field);
    }
    return result;
  }

  // Text that ends with NUL, which is consumed.
  std::string_view terminated_text(const char* field) {
    const auto text = text_until_nul(rest());
    take(text.size() + 1, field);
    return text;
  }

  // A 32-bit length, then that many bytes of padded text.
  std::string_view sized_text(const char* field) {
    return text_until_nul(take(read<u32>(field), field));
  }

  // A 32-bit count, then that many sized texts.
  std::vector<std::string> sized_texts(const char* field) {
    std::vector<std::string> texts;
    for (auto left = read<u32>("count"); left > 0; --left) texts.emplace_back(sized_text(field));
    return texts;
  }

  Bytes rest() const { return bytes_.subspan(position_); }
  std::size_t remaining() const { return bytes_.size() - position_; }
  std::size_t position() const { return position_; }

  [[noreturn]] void fail(const std::string& problem) const { throw DecodeError(offset_, problem); }

 private:
  [[noreturn]] __attribute__((noinline, cold)) void too_short(const char* field) const {
    fail(std::string("record too short for its ") + field);
  }

  Bytes bytes_;
  u64 offset_;
  std::size_t position_ = 0;
  bool foreign_;
  std::byte* converted_ = nullptr;
};
}  // namespace pipex::formats
