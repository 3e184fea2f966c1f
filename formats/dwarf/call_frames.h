#pragma once
#include <optional>

#include "formats/dwarf/section_image.h"

struct Dwarf;
struct Dwarf_CFI_s;

namespace pipex::formats {
struct DwarfOperation {
  u8 code = 0;
  u64 first = 0, second = 0;
  u64 offset = 0;  // In the encoded expression, which is what jumps count in.
};
using DwarfExpression = std::vector<DwarfOperation>;

// How to get from a frame to its caller's, at one address. Registers have their DWARF numbers.
struct FrameRule {
  // A register that the frame saved; all others keep their values.
  struct Saved {
    u8 number = 0;
    i32 offset = 0;              // From the frame address, to where it is stored,
    DwarfExpression expression;  // unless this says where.
  };

  u8 base_register = 0;  // The frame address is this register plus the offset,
  i64 base_offset = 0;
  DwarfExpression frame_address;  // unless this computes it.
  std::vector<Saved> saved;
  u8 return_register = 0;
  bool is_outermost = false;     // The return address is undefined.
  bool is_signal_frame = false;  // The caller was interrupted, rather than making a call.

  bool saves(unsigned number) const;
  std::size_t memory_use() const;
};

// The call frame information of one binary, from .eh_frame or .debug_frame. Throws UnusableFile.
class CallFrames {
 public:
  enum class Section { eh_frame, debug_frame };

  // Zero if the file lacks the section.
  static u64 size_for(const ElfFile& file, Section section);
  CallFrames(const ElfFile& file, Section section);
  // For some entries of the section, which lie as if at `address`.
  CallFrames(const SectionImage::Kind& kind, Section section, u64 address, Bytes entries);
  ~CallFrames();

  // The rule for the registers below `register_count` and the return address.
  std::optional<FrameRule> rule_at(u64 address, unsigned register_count);
  // libdw keeps each entry that it has decoded.
  u64 memory_use() const { return image_.bytes().size() + decoded_bytes_; }

 private:
  void open(Section section);

  SectionImage image_;
  Dwarf* dwarf_ = nullptr;
  Dwarf_CFI_s* cfi_ = nullptr;
  u64 decoded_bytes_ = 8 * kKiB;
};
}  // namespace pipex::formats
