#include "formats/elf/go_layout.h"

#include <elf.h>

#include "formats/errors.h"

namespace pipex::formats {
namespace {
class GoLayoutFinder {
 public:
  explicit GoLayoutFinder(const ElfFile& file) : file_(file), word_(file.word_size()) {}

  std::optional<GoLayout> find() {
    for (const char* name : {".gopclntab", ".data.rel.ro.gopclntab"}) {
      if (const ElfSection* section = file_.section(name)) return layout_at(*section, 0);
    }
    // For a PIE, a C linker merges the table into this section.
    const ElfSection* merged = file_.section(".data.rel.ro");
    if (merged == nullptr || file_.section(".go.buildinfo") == nullptr) return std::nullopt;
    const PagedSection bytes = contents_of(*merged);
    for (u64 at = 0; at + kHeaderWords * word_ + 8 <= bytes.size; at += word_) {
      if (is_header(bytes, at)) return layout_at(*merged, at);
    }
    return std::nullopt;
  }

 private:
  static constexpr u64 kHeaderWords = 8;

  PagedSection contents_of(const ElfSection& section, u64 from = 0) const {
    return {file_.shared_source(), section.offset + from, section.size - from, file_.is_foreign()};
  }

  // The names follow the header, whose first offset is therefore about its own size.
  bool is_header(const PagedSection& bytes, u64 at) {
    SectionCursor cursor(pages_, bytes, at);
    const u64 magic = cursor.number(4);
    if ((magic != kGo116 && magic != kGo118 && magic != kGo120) || cursor.number(2) != 0)
      return false;
    const u8 instruction_size = cursor.byte();
    if (instruction_size == 0 || instruction_size > 4 || cursor.byte() != word_) return false;
    cursor.skip(u64{word_} * (magic == kGo116 ? 2 : 3));
    const u64 names = cursor.number(word_);
    return names > 8 && names <= 4 * kHeaderWords * word_;
  }

  // In a PIE, the linker may leave a pointer zero, for the loader to fill in.
  u64 pointer_at(const ElfSection& section, u64 at) {
    const PagedSection bytes = contents_of(section);
    if (const u64 stated = SectionCursor(pages_, bytes, at).number(word_); stated != 0)
      return stated;
    for (const ElfSection& relocations : file_.sections()) {
      if (relocations.type != SHT_RELA) continue;
      const PagedSection entries = contents_of(relocations);
      for (SectionCursor cursor(pages_, entries, 0); cursor.position() < entries.size;) {
        const u64 address = cursor.number(word_);
        cursor.skip(word_);
        const u64 addend = cursor.number(word_);
        if (address == section.address + at) return addend;
      }
    }
    return 0;
  }

  GoLayout layout_at(const ElfSection& section, u64 at) {
    // From Go 1.26 on, the text start is only in the runtime's moduledata: after a pointer, six
    // slices and three more words.
    constexpr u64 kTextWordInHeader = 2, kTextWordInModule = 22;
    GoLayout layout{contents_of(section, at)};
    if (SectionCursor(pages_, layout.table, 0).number(4) == kGo116) return layout;
    const ElfSection* module = file_.section(".go.module");
    layout.text_start = module != nullptr ? pointer_at(*module, kTextWordInModule * word_)
                                          : pointer_at(section, at + 8 + kTextWordInHeader * word_);
    const ElfSection* text = file_.section(".text");
    if (text == nullptr || !text->holds(layout.text_start))
      throw UnusableFile("its Go function table does not say where the code starts");
    return layout;
  }

  const ElfFile& file_;
  unsigned word_;
  PageCache pages_{32 * kKiB};
};
}  // namespace

std::optional<GoLayout> GoLayout::of(const ElfFile& file) { return GoLayoutFinder(file).find(); }

}  // namespace pipex::formats
