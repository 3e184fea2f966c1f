#pragma once
#include <array>
#include <optional>
#include <string>

#include "formats/bytes.h"

namespace pipex::formats {
// A GNU build ID, cut to the 20 bytes that perf keeps. Empty means "not known".
class BuildId {
 public:
  static constexpr std::size_t kMaxSize = 20;

  BuildId() = default;
  explicit BuildId(Bytes bytes);
  static std::optional<BuildId> from_hex(std::string_view text);
  // Finds the ID among ELF notes.
  static BuildId from_notes(Bytes notes, bool foreign = false);

  bool empty() const { return size_ == 0; }
  Bytes bytes() const { return {padded_.data(), size_}; }
  Bytes padded() const { return padded_; }
  std::string hex() const;

  // Old recordings pad short IDs with zeros and give no length, so the length plays no part.
  bool matches(const BuildId& other) const {
    return !empty() && !other.empty() && padded_ == other.padded_;
  }
  auto operator<=>(const BuildId&) const = default;

 private:
  std::array<std::byte, kMaxSize> padded_{};
  u8 size_ = 0;
};
}  // namespace pipex::formats
