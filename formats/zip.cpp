#include "formats/zip.h"

#include "formats/dwarf/section_cursor.h"
#include "formats/errors.h"

namespace pipex::formats {

std::optional<ZipMember> stored_zip_member_at(const std::shared_ptr<RandomAccess>& file,
                                              u64 offset) {
  constexpr u64 kEndSize = 22, kLongestComment = 65535, kEntrySize = 46, kLocalSize = 30;
  constexpr u64 kEntryMagic = 0x02014b50;
  const PagedSection whole{file, 0, file->size(), kHostIsBigEndian};
  PageCache pages(32 * kKiB);
  const auto number = [&](u64 at, unsigned size) {
    return SectionCursor(pages, whole, at).number(size);
  };
  try {
    const u64 tail = file->size() - std::min(file->size(), kEndSize + kLongestComment);
    const std::size_t end = as_text(file->read(tail, file->size() - tail)).rfind("PK\x05\x06");
    if (end == std::string_view::npos) return std::nullopt;
    // Each entry has its method at 10, its size at 20, three lengths from 28, and its place at 42.
    for (u64 entry = number(tail + end + 16, 4); number(entry, 4) == kEntryMagic;
         entry +=
         kEntrySize + number(entry + 28, 2) + number(entry + 30, 2) + number(entry + 32, 2)) {
      const u64 local = number(entry + 42, 4);
      const u64 size = number(entry + 20, 4);
      if (number(entry + 10, 2) != 0 || offset < local ||
          offset - local > size + 3 * kLongestComment)
        continue;
      const u64 start = local + kLocalSize + number(local + 26, 2) + number(local + 28, 2);
      if (offset - start < size) return ZipMember{start, size};
    }
  } catch (const UnusableFile&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace pipex::formats
