#include "formats/elf/elf_file.h"

#include <gelf.h>
#include <zlib.h>

#include <algorithm>

#include "formats/compression/inflate.h"
#include "formats/elf/dynamic_symbols.h"
#include "formats/field_reader.h"

namespace pipex::formats {
namespace {
constexpr u64 kLargestNotes = 64 * kKiB;
using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

ElfHandle open_elf(RandomAccess& source) {
  elf_version(EV_CURRENT);
  const MutableBytes image = source.image();
  ElfHandle elf(image.empty() ? elf_begin(source.descriptor(), ELF_C_READ, nullptr)
                              : elf_memory(reinterpret_cast<char*>(image.data()), image.size()),
                elf_end);
  if (!elf || elf_kind(elf.get()) != ELF_K_ELF) throw NotAnElfFile();
  return elf;
}

std::vector<ElfSection> read_sections(Elf* elf) {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return {};
  std::vector<ElfSection> sections(1);
  for (Elf_Scn* at = elf_nextscn(elf, nullptr); at != nullptr; at = elf_nextscn(elf, at)) {
    GElf_Shdr header{};
    if (gelf_getshdr(at, &header) == nullptr) return {};
    const char* name = elf_strptr(elf, names, header.sh_name);
    sections.push_back({std::string(std::string_view(name != nullptr ? name : "").substr(0, 64)),
                        header.sh_type, header.sh_link, header.sh_flags, header.sh_addr,
                        header.sh_offset, header.sh_size, header.sh_entsize});
  }
  return sections;
}

std::vector<GElf_Phdr> read_program_headers(Elf* elf) {
  std::size_t count = 0;
  if (elf_getphdrnum(elf, &count) != 0) return {};
  std::vector<GElf_Phdr> headers;
  for (GElf_Phdr header{};
       headers.size() < count &&
       gelf_getphdr(elf, static_cast<int>(headers.size()), &header) != nullptr;) {
    headers.push_back(header);
  }
  return headers;
}
}  // namespace

struct ElfFile::Compression {
  Packing packing;
  u64 header_size, inflated_size;
};

ElfFile::ElfFile(std::shared_ptr<RandomAccess> source) : source_(std::move(source)) {
  const auto elf = open_elf(*source_);
  GElf_Ehdr header{};
  if (gelf_getehdr(elf.get(), &header) == nullptr) throw UnusableFile("its ELF header is damaged");
  machine_ = header.e_machine;
  is_64_bit_ = header.e_ident[EI_CLASS] == ELFCLASS64;
  is_foreign_ = (header.e_ident[EI_DATA] == ELFDATA2MSB) != kHostIsBigEndian;
  is_relocatable_ = header.e_type == ET_REL;
  sections_ = read_sections(elf.get());
  sections_.shrink_to_fit();

  const auto search_notes = [this](u64 offset, u64 size) {
    size = std::min(size, kLargestNotes);
    if (build_id_.empty() && source_->holds(offset, size))
      build_id_ = BuildId::from_notes(source_->read(offset, size), is_foreign_);
  };
  for (const auto& section : sections_) {
    if (section.type == SHT_NOTE) search_notes(section.offset, section.size);
  }
  const auto program_headers = read_program_headers(elf.get());
  for (const auto& entry : program_headers) {
    if (entry.p_type == PT_NOTE) search_notes(entry.p_offset, entry.p_filesz);
    if (entry.p_type != PT_LOAD) continue;
    segments_.push_back({entry.p_offset, entry.p_vaddr, entry.p_filesz, entry.p_memsz});
    if ((entry.p_flags & PF_X) != 0 && ++code_segments_ == 1) code_ = segments_.back();
  }
  if (build_id_.empty() && segments_.empty()) build_id_ = supplementary_link().second;
  has_section_headers_ = sections_.size() > 1;
  if (has_section_headers_) {
    add_unloaded_code();
    return;
  }
  sections_.resize(1);
  for (const auto& entry : program_headers) {
    if (entry.p_type == PT_GNU_EH_FRAME) add_unwind_sections(entry.p_offset, entry.p_filesz);
    if (entry.p_type == PT_DYNAMIC)
      std::ranges::move(dynamic_symbol_sections(*this, entry.p_offset, entry.p_filesz),
                        std::back_inserter(sections_));
  }
}

// The files that `perf inject --jit` makes have no program header, or one that ends too soon.
void ElfFile::add_unloaded_code() {
  const ElfSection* text = section(".text");
  if (!is_relocatable_ && text != nullptr && !address_of(text->offset + text->size - 1))
    segments_.insert(segments_.begin(), {text->offset, text->address, text->size, text->size});
}

// A file stripped of its section headers still has CFI, which the program headers lead to.
void ElfFile::add_unwind_sections(u64 header_offset, u64 header_size) {
  constexpr u8 kRelativeInt32 = 0x1b;
  const auto header_address = address_of(header_offset);
  if (!header_address || header_size < 8 || !source_->holds(header_offset, 8)) return;
  const Buffer start = source_->read(header_offset, 8);
  if (load<u8>(&start[1]) != kRelativeInt32) return;
  const i64 distance = FieldReader(Bytes(start).subspan(4), 0, is_foreign_).read<i32>("pointer");
  const u64 address = *header_address + 4 + static_cast<u64>(distance);
  for (const auto& segment : segments_) {
    const u64 skipped = address - segment.address;
    if (skipped >= segment.file_size) continue;
    sections_.push_back({".eh_frame_hdr", SHT_PROGBITS, 0, SHF_ALLOC, *header_address,
                         header_offset, header_size, 0});
    sections_.push_back({".eh_frame", SHT_PROGBITS, 0, SHF_ALLOC, address, segment.offset + skipped,
                         segment.file_size - skipped, 0});
    return;
  }
}

const ElfSection* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find_if(sections_, [name](const ElfSection& section) {
    const std::string_view own = section.name;
    return section.type != SHT_NOBITS && section.size != 0 &&
           (own == name || (own.starts_with(".zdebug") && own.substr(2) == name.substr(1)));
  });
  return found == sections_.end() ? nullptr : &*found;
}

const ElfSection* ElfFile::section_of_type(u32 type) const {
  const auto found = std::ranges::find(sections_, type, &ElfSection::type);
  return found == sections_.end() ? nullptr : &*found;
}

const ElfSegment* segment_at(std::span<const ElfSegment> segments, u64 file_offset) {
  // The second pass serves .bss, which has addresses but no bytes in the file.
  for (const auto size : {&ElfSegment::file_size, &ElfSegment::memory_size}) {
    for (const auto& segment : segments) {
      if (file_offset - segment.offset < segment.*size) return &segment;
    }
  }
  return nullptr;
}

std::optional<u64> address_of(std::span<const ElfSegment> segments, u64 file_offset) {
  const ElfSegment* segment = segment_at(segments, file_offset);
  if (segment == nullptr || segment->is_relocated) return std::nullopt;
  return file_offset - segment->offset + segment->address;
}

std::optional<ElfFile::Compression> ElfFile::compression_of(const ElfSection& section) const {
  source_->check_range(section.offset, section.size);
  const bool is_old_style = section.name.starts_with(".zdebug");
  if (!is_old_style && (section.flags & SHF_COMPRESSED) == 0) return std::nullopt;
  const u64 header_size = is_64_bit_ && !is_old_style ? 24 : 12;
  if (section.size < header_size) throw UnusableFile("a compressed section is cut short");
  const Buffer header = source_->read(section.offset, header_size);
  FieldReader reader(header, 0, is_old_style ? !kHostIsBigEndian : is_foreign_);
  const auto kind = reader.read<u32>("kind");
  if (is_old_style) return Compression{Packing::zlib, header_size, reader.read<u64>("size")};
  constexpr u32 kZstd = 2;
  if (kind != ELFCOMPRESS_ZLIB && kind != kZstd)
    throw UnusableFile("a section has an unknown compression");
  if (is_64_bit_) reader.read<u32>("padding");
  return Compression{kind == kZstd ? Packing::zstd : Packing::zlib, header_size,
                     reader.number(word_size(), "size")};
}

Buffer ElfFile::read_at_address(const ElfSection& section, u64 address, u64 size) const {
  const u64 skipped = address - section.address;
  return source().read(section.offset + skipped, std::min(size, section.size - skipped));
}

u64 ElfFile::inflated_size(const ElfSection& section) const {
  const auto compression = compression_of(section);
  if (compression && compression->inflated_size > 1024 * kGiB)
    throw UnusableFile("a section has an impossible size");
  return compression ? compression->inflated_size : section.size;
}

void ElfFile::read_inflated(const ElfSection& section, MutableBytes target) const {
  if (!is_compressed(section)) return source_->read(section.offset, target);
  inflate_in_pieces(section, [&target](Bytes piece) {
    std::ranges::copy(piece, target.begin());
    target = target.subspan(piece.size());
  });
}

bool ElfFile::is_compressed(const ElfSection& section) const {
  return compression_of(section).has_value();
}

void ElfFile::inflate_in_pieces(const ElfSection& section,
                                const std::function<void(Bytes)>& sink) const {
  const Compression compression = compression_of(section).value();
  u64 left = compression.inflated_size;
  formats::inflate_in_pieces(compression.packing, *source_,
                             section.offset + compression.header_size,
                             section.size - compression.header_size, [&](Bytes piece) {
                               piece = piece.first(std::min<u64>(left, piece.size()));
                               left -= piece.size();
                               sink(piece);
                               return left > 0;
                             });
  if (left > 0) throw UnusableFile("a compressed section is cut short");
}

Buffer ElfFile::read_small_section(std::string_view name) const {
  const auto* found = section(name);
  return found == nullptr ? Buffer()
                          : source_->read(found->offset, std::min(found->size, 8 * kKiB));
}

bool ElfFile::may_have_folded_code() const {
  const Buffer comment = read_small_section(".comment");
  return section(".note.gnu.gold-version") != nullptr ||
         as_text(comment).find("LLD") != std::string_view::npos ||
         as_text(comment).find("mold") != std::string_view::npos;
}

std::pair<std::string, u32> ElfFile::debug_link() const {
  const Buffer link = read_small_section(".gnu_debuglink");
  if (link.size() < 8) return {};
  return {std::string(text_until_nul(link)),
          FieldReader(Bytes(link).last(4), 0, is_foreign_).read<u32>("CRC")};
}

// After a version and a flag come a path, which the supplementary file itself leaves empty, and a
// checksum with its length.
std::pair<std::string, BuildId> ElfFile::supplementary_link() const {
  constexpr std::size_t kPathAt = 3;
  const Buffer link = read_small_section(".debug_sup");
  if (link.size() <= kPathAt) return {};
  const auto path = text_until_nul(Bytes(link).subspan(kPathAt));
  const std::size_t checksum_at = std::min(kPathAt + path.size() + 2, link.size());
  return {std::string(path), BuildId(Bytes(link).subspan(checksum_at))};
}

std::pair<std::string, BuildId> ElfFile::shared_debug_link() const {
  if (auto link = supplementary_link(); !link.first.empty()) return link;
  const Buffer link = read_small_section(".gnu_debugaltlink");
  const auto path = text_until_nul(link);
  if (path.size() >= link.size()) return {};
  return {std::string(path), BuildId(Bytes(link).subspan(path.size() + 1))};
}

std::size_t ElfFile::memory_use() const {
  return sizeof(*this) + sections_.size() * (sizeof(ElfSection) + 8) +
         segments_.size() * sizeof(ElfSegment) + source_->image().size();
}

u32 crc32_of(RandomAccess& file) {
  uLong crc = 0;
  for (u64 at = 0; at < file.size(); at += 256 * kKiB) {
    const Buffer piece = file.read(at, std::min(256 * kKiB, file.size() - at));
    crc = crc32(crc, reinterpret_cast<const Bytef*>(piece.data()), static_cast<uInt>(piece.size()));
  }
  return static_cast<u32>(crc);
}
}  // namespace pipex::formats
