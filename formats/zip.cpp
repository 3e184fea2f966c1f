#include "formats/zip.h"

#include <minizip/unzip.h>

#include "formats/dwarf/section_cursor.h"
#include "formats/field_reader.h"

namespace pipex::formats {
namespace {
// The file as minizip reads it, which is mostly a byte at a time.
struct ZipSource {
  PagedSection whole;
  PageCache pages{32 * kKiB};
  u64 position = 0;

  static ZipSource& of(void* stream) { return *static_cast<ZipSource*>(stream); }
  static uLong read(void* /*opaque*/, void* stream, void* target, uLong size) {
    ZipSource& source = of(stream);
    try {
      SectionCursor cursor(source.pages, source.whole, source.position);
      for (u8& byte : std::span(static_cast<u8*>(target), size)) byte = cursor.byte();
    } catch (const UnusableFile&) {
      return 0;
    }
    source.position += size;
    return size;
  }
  static long seek(void* /*opaque*/, void* stream, ZPOS64_T offset, int origin) {
    ZipSource& source = of(stream);
    source.position = offset + (origin == ZLIB_FILEFUNC_SEEK_END   ? source.whole.size
                                : origin == ZLIB_FILEFUNC_SEEK_CUR ? source.position
                                                                   : 0);
    return 0;
  }
};

// The numbers of a ZIP64 field: two sizes and a place, each only if 32 bits did not hold it.
std::vector<u64> large_numbers_in(Bytes extra) {
  std::vector<u64> numbers;
  for (FieldReader fields(extra, 0, kHostIsBigEndian); fields.remaining() >= 4;) {
    const bool is_zip64 = fields.read<u16>("kind") == 1;
    const std::size_t size = fields.read<u16>("size");
    FieldReader field(fields.take(std::min(size, fields.remaining()), "field"), 0,
                      kHostIsBigEndian);
    while (is_zip64 && field.remaining() >= 8) numbers.push_back(field.read<u64>("number"));
  }
  return numbers;
}

// minizip 1.1 finds a ZIP64 directory, but on 64-bit machines ignores its members' large numbers.
std::optional<ZipMember> current_stored_member(unzFile zip, ZipSource& source) {
  constexpr u64 kTooLarge = 0xffffffff, kLengthsInHeader = 26;
  unz_file_info64 entry{};
  std::array<std::byte, 256> extra{};
  if (unzGetCurrentFileInfo64(zip, &entry, nullptr, 0, extra.data(), extra.size(), nullptr, 0) !=
          UNZ_OK ||
      entry.compression_method != 0)
    return std::nullopt;
  const auto large = large_numbers_in(extra);
  const u64 size =
      entry.uncompressed_size == kTooLarge && !large.empty() ? large[0] : entry.uncompressed_size;
  if (unzOpenCurrentFile(zip) == UNZ_OK) return ZipMember{unzGetCurrentFileZStreamPos64(zip), size};
  if (large.empty()) return std::nullopt;
  try {
    SectionCursor header(source.pages, source.whole, large.back() + kLengthsInHeader);
    const u64 lengths = header.number(2) + header.number(2);
    return ZipMember{header.position() + lengths, size};
  } catch (const UnusableFile&) {
    return std::nullopt;
  }
}
}  // namespace

std::optional<ZipMember> stored_zip_member_at(const std::shared_ptr<RandomAccess>& file,
                                              u64 offset) {
  ZipSource source{{file, 0, file->size(), kHostIsBigEndian}};
  zlib_filefunc64_def calls{.zopen64_file = [](void* opaque, const void*, int) { return opaque; },
                            .zread_file = ZipSource::read,
                            .zwrite_file = nullptr,
                            .ztell64_file = [](void*, void* stream) -> ZPOS64_T {
                              return ZipSource::of(stream).position;
                            },
                            .zseek64_file = ZipSource::seek,
                            .zclose_file = [](void*, void*) { return 0; },
                            .zerror_file = [](void*, void*) { return 1; },
                            .opaque = &source};
  const std::unique_ptr<void, decltype(&unzClose)> zip(unzOpen2_64("", &calls), unzClose);
  for (int status = zip ? unzGoToFirstFile(zip.get()) : UNZ_ERRNO; status == UNZ_OK;
       status = unzGoToNextFile(zip.get())) {
    const auto member = current_stored_member(zip.get(), source);
    if (member && offset - member->offset < member->size) return member;
  }
  return std::nullopt;
}

}  // namespace pipex::formats
