#include "formats/elf/dynamic_symbols.h"

#include <elf.h>
#include <map>

#include "formats/dwarf/section_cursor.h"
#include "formats/errors.h"

namespace pipex::formats {
namespace {
// The table states no count: the last symbol ends the chain of the highest bucket.
u64 count_by_gnu_hash(SectionCursor& cursor, unsigned word_size) {
  const u64 buckets = cursor.number(4);
  const u64 first_hashed = cursor.number(4);
  cursor.skip(cursor.number(4) * word_size + 4);  // The Bloom filter.
  u64 last = 0;
  for (u64 i = 0; i < buckets; ++i) last = std::max(last, cursor.number(4));
  if (last < first_hashed) return first_hashed;
  cursor.skip(4 * (last - first_hashed));
  while ((cursor.number(4) & 1) == 0) ++last;
  return last + 1;
}
}  // namespace

std::vector<ElfSection> dynamic_symbol_sections(const ElfFile& file, u64 offset, u64 size) {
  const unsigned word_size = file.word_size();
  const PagedSection whole{file.shared_source(), 0, file.source().size(), file.is_foreign()};
  PageCache pages(0);
  const auto offset_of = [&file](u64 address) {
    for (const ElfSegment& segment : file.segments()) {
      if (address - segment.address < segment.file_size)
        return address - segment.address + segment.offset;
    }
    SectionCursor::fail();
  };
  try {
    std::map<u64, u64> values;
    SectionCursor cursor(pages, whole, offset);
    while (cursor.position() - offset < std::min(size, 64 * kKiB)) {
      const u64 tag = cursor.number(word_size);
      if (tag == DT_NULL) break;
      values[tag] = cursor.number(word_size);
    }
    const bool has_count = values.contains(DT_HASH);
    if (!values.contains(DT_SYMTAB) || (!has_count && !values.contains(DT_GNU_HASH))) return {};
    cursor.seek(has_count ? offset_of(values[DT_HASH]) + 4 : offset_of(values[DT_GNU_HASH]));
    const u64 count = has_count ? cursor.number(4) : count_by_gnu_hash(cursor, word_size);
    const u64 entry_size = file.is_64_bit() ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    return {{".dynstr", SHT_STRTAB, 0, SHF_ALLOC, values[DT_STRTAB], offset_of(values[DT_STRTAB]),
             values[DT_STRSZ]},
            {".dynsym", SHT_DYNSYM, static_cast<u32>(file.sections().size()), SHF_ALLOC,
             values[DT_SYMTAB], offset_of(values[DT_SYMTAB]), count * entry_size, entry_size}};
  } catch (const UnusableFile&) {
    return {};
  }
}

}  // namespace pipex::formats
