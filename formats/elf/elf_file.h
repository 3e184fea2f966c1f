#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/build_id.h"
#include "formats/random_access.h"

namespace pipex::formats {
struct ElfSection {
  std::string name;
  u32 type = 0, link = 0;
  u64 flags = 0, address = 0, offset = 0, size = 0, entry_size = 0;

  bool holds(u64 at) const { return at - address < size; }
};

struct ElfSegment {
  u64 offset = 0, address = 0, file_size = 0, memory_size = 0;
  // `address` is a run-time address in some process; the link-time address is not known.
  bool is_relocated = false;
};

// The one that holds a byte of the file, or null.
const ElfSegment* segment_at(std::span<const ElfSegment> segments, u64 file_offset);
// The address at which the linker placed a byte of the file that has these segments.
std::optional<u64> address_of(std::span<const ElfSegment> segments, u64 file_offset);

// The headers of an ELF file of any class, byte order and machine. Contents are read from the
// source when asked for, never mapped. Everything here throws UnusableFile.
class ElfFile {
 public:
  explicit ElfFile(std::shared_ptr<RandomAccess> source);

  RandomAccess& source() const { return *source_; }
  const std::shared_ptr<RandomAccess>& shared_source() const { return source_; }
  // For a DWARF 5 supplementary file, this is the .debug_sup checksum by which others refer to it.
  const BuildId& build_id() const { return build_id_; }
  u16 machine() const { return machine_; }
  bool is_64_bit() const { return is_64_bit_; }
  unsigned word_size() const { return is_64_bit_ ? 8 : 4; }
  bool is_foreign() const { return is_foreign_; }
  bool is_relocatable() const { return is_relocatable_; }

  // If false, `sections` has only those that can be found through the program headers.
  bool has_section_headers() const { return has_section_headers_; }
  // Whether it was linked by gold, lld or mold, which can fold identical functions into one (ICF).
  bool may_have_folded_code() const;
  const std::vector<ElfSection>& sections() const { return sections_; }
  // These find only sections whose contents are in this file. "debug" sections are also found
  // under the old name of their compressed form.
  const ElfSection* section(std::string_view name) const;
  const ElfSection* section_of_type(u32 type) const;

  // The address at which the linker placed a byte of the file. A debug file cannot tell.
  std::optional<u64> address_of(u64 file_offset) const {
    return formats::address_of(segments_, file_offset);
  }
  const std::vector<ElfSegment>& segments() const { return segments_; }
  // For a debug file that stands in for its binary: the addresses of the code.
  std::optional<ElfSegment> only_code_segment() const {
    return code_segments_ == 1 ? std::optional(code_) : std::nullopt;
  }

  // Up to `size` bytes of a section, from an address that it holds.
  Buffer read_at_address(const ElfSection& section, u64 address, u64 size) const;
  // The size and the contents of a section, inflated if it is compressed.
  u64 inflated_size(const ElfSection& section) const;
  void read_inflated(const ElfSection& section, MutableBytes target) const;

  bool is_compressed(const ElfSection& section) const;
  // Gives a compressed section to `sink` piece by piece: all of its stated size, and no more.
  void inflate_in_pieces(const ElfSection& section, const std::function<void(Bytes)>& sink) const;
  // The file name in .gnu_debuglink and the CRC-32 of that file; an empty name if there is none.
  std::pair<std::string, u32> debug_link() const;
  // The file that dwz moved shared debug data to.
  std::pair<std::string, BuildId> shared_debug_link() const;

  std::size_t memory_use() const;

 private:
  struct Compression;
  std::optional<Compression> compression_of(const ElfSection& section) const;
  void add_unloaded_code();
  void add_unwind_sections(u64 header_offset, u64 header_size);
  std::pair<std::string, BuildId> supplementary_link() const;
  Buffer read_small_section(std::string_view name) const;

  std::shared_ptr<RandomAccess> source_;
  BuildId build_id_;
  u16 machine_ = 0;
  bool is_64_bit_ = false, is_foreign_ = false, is_relocatable_ = false,
       has_section_headers_ = false;
  std::vector<ElfSection> sections_;
  std::vector<ElfSegment> segments_;
  ElfSegment code_;
  int code_segments_ = 0;
};

u32 crc32_of(RandomAccess& file);
}  // namespace pipex::formats
