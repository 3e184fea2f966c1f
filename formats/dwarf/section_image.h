#pragma once
#include <memory>

#include "formats/elf/elf_file.h"

struct Elf;

namespace pipex::formats {
// Some sections of a file, inflated, as an ELF image in memory. libdw reads from such an image: it
// then needs no descriptor, loads nothing unasked, and meets no compression that it does not know.
class SectionImage {
 public:
  // Names that the file lacks are passed over. These throw UnusableFile.
  static u64 size_for(const ElfFile& file, const std::vector<std::string>& names);
  SectionImage(const ElfFile& file, const std::vector<std::string>& names);

  struct Kind {
    u16 machine;
    bool is_64_bit, is_foreign;
    static Kind of(const ElfFile& file) {
      return {file.machine(), file.is_64_bit(), file.is_foreign()};
    }
  };
  // With one section, whose contents are given.
  SectionImage(const Kind& kind, const ElfSection& section, Bytes contents);
  Elf* elf() const { return elf_.get(); }
  Bytes bytes() const { return image_; }

 private:
  void open(const Kind& kind, const std::vector<ElfSection>& sections);

  Buffer image_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, nullptr};
};
}  // namespace pipex::formats
