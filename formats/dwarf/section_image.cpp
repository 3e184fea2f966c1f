#include "formats/dwarf/section_image.h"

#include <libelf.h>

#include <algorithm>

#include "formats/errors.h"
#include "formats/field_writer.h"

namespace pipex::formats {
namespace {
constexpr u64 kHeadersRoom = 4 * kKiB;  // The ELF header, the section headers and their names.
constexpr u64 kNamesAt = 3 * kKiB;
constexpr u64 kZerosAfterSection = 32;

u64 room_for(u64 size) { return align_up(size + kZerosAfterSection, 16); }

Buffer encode_headers(const SectionImage::Kind& kind, const std::vector<ElfSection>& sections) {
  FieldWriter out(kind.is_foreign);
  const auto word = [&](u64 value) {
    kind.is_64_bit ? out.put(value) : out.put(static_cast<u32>(value));
  };
  const u16 header_size = kind.is_64_bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
  const u16 entry_size = kind.is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
  out.put_bytes(as_bytes(ELFMAG)).put<u8>(kind.is_64_bit ? ELFCLASS64 : ELFCLASS32);
  out.put<u8>(kind.is_foreign != kHostIsBigEndian ? ELFDATA2MSB : ELFDATA2LSB)
      .put<u8>(EV_CURRENT)
      .pad_to(EI_NIDENT);
  out.put<u16>(ET_DYN).put(kind.machine).put<u32>(EV_CURRENT);
  for (const u64 value : {u64{0}, u64{0}, u64{64}})
    word(value);  // Entry, program and section headers.
  const auto count = static_cast<u16>(sections.size() + 2);
  out.put<u32>(0)
      .put(header_size)
      .put<u32>(0)
      .put(entry_size)
      .put(count)
      .put<u16>(count - 1)
      .pad_to(64);

  std::string names(1, '\0');
  const auto put_section = [&](const ElfSection& section) {
    out.put(static_cast<u32>(names.size())).put(section.type);
    for (const u64 value : {section.flags, section.address, section.offset, section.size})
      word(value);
    out.put<u64>(0);
    for (const u64 value : {1, 0}) word(value);  // Alignment and entry size.
    names += section.name + '\0';
  };
  out.put_zeros(entry_size);
  std::ranges::for_each(sections, put_section);
  put_section({".shstrtab", SHT_STRTAB, 0, 0, 0, kNamesAt, kHeadersRoom - kNamesAt});
  return out.pad_to(kNamesAt).put_bytes(as_bytes(names)).take();
}
}  // namespace

u64 SectionImage::size_for(const ElfFile& file, const std::vector<std::string>& names) {
  u64 size = kHeadersRoom;
  for (const auto& name : names) {
    if (const auto* section = file.section(name)) size += room_for(file.inflated_size(*section));
  }
  return size;
}

SectionImage::SectionImage(const ElfFile& file, const std::vector<std::string>& names)
    : image_(size_for(file, names)) {
  std::vector<ElfSection> sections;
  u64 offset = kHeadersRoom;
  for (const auto& name : names) {
    const auto* section = file.section(name);
    if (section == nullptr) continue;
    const u64 size = file.inflated_size(*section);
    file.read_inflated(*section, std::span(image_).subspan(offset, size));
    sections.push_back(
        {name, SHT_PROGBITS, 0, section->flags & SHF_ALLOC, section->address, offset, size});
    offset += room_for(size);
  }
  open(Kind::of(file), sections);
}

SectionImage::SectionImage(const Kind& kind, const ElfSection& section, Bytes contents)
    : image_(kHeadersRoom + room_for(contents.size())) {
  std::ranges::copy(contents, &image_[kHeadersRoom]);
  open(kind, {{section.name, SHT_PROGBITS, 0, section.flags & SHF_ALLOC, section.address,
               kHeadersRoom, contents.size()}});
}

void SectionImage::open(const Kind& kind, const std::vector<ElfSection>& sections) {
  std::ranges::copy(encode_headers(kind, sections), image_.begin());
  elf_ = {elf_memory(reinterpret_cast<char*>(image_.data()), image_.size()), elf_end};
  if (!elf_) throw UnusableFile(elf_errmsg(-1));
}
}  // namespace pipex::formats
