#pragma once

#include <functional>
#include <memory>
#include <string>

#include "formats/elf/elf_file.h"
#include "formats/page_cache.h"

namespace pipex::formats {

// The bytes of a section, inflated, wherever they are. Empty if the file lacks it.
struct PagedSection {
  std::shared_ptr<RandomAccess> source;
  u64 offset = 0, size = 0;
  bool foreign = false;

  // Makes a copy of a compressed section that can be read at any offset.
  using Inflate = std::function<std::shared_ptr<RandomAccess>(const ElfFile&, const ElfSection&)>;
  static PagedSection of(const ElfFile& file, std::string_view name, const Inflate& inflate);
};

// Reads consecutive fields of a section, a page at a time, and is the one place where their bounds
// are checked. Throws UnusableFile. The section must outlive it.
class SectionCursor {
 public:
  struct Length {
    u64 end;
    u8 offset_size;
  };

  SectionCursor(PageCache& pages, const PagedSection& section, u64 position)
      : pages_(pages), section_(section) {
    seek(position);
  }

  u64 position() const { return position_; }
  void seek(u64 position) {
    if (position > section_.size) fail();
    position_ = position;
  }
  void skip(u64 size) {
    if (size > section_.size - position_) fail();
    position_ += size;
  }
  u8 byte() {
    if (position_ - window_start_ >= window_.size()) [[unlikely]]
      move_window();
    return std::to_integer<u8>(window_[position_++ - window_start_]);
  }
  // A number of up to eight bytes.
  u64 number(unsigned size);
  u64 unsigned_leb() {
    u64 value = 0;
    for (unsigned shift = 0; shift < 70; shift += 7) {
      const u8 next = byte();
      value |= u64{next & 0x7fU} << shift;
      if (next < 0x80) return value;
    }
    fail();
  }
  i64 signed_leb();
  // Text that ends with NUL. All of it is consumed, and at most 256 KiB returned.
  std::string text();
  // The length that starts a unit, in its 32-bit or 64-bit form.
  Length length();
  [[noreturn]] static void fail();

 private:
  void move_window();

  PageCache& pages_;
  const PagedSection& section_;
  std::shared_ptr<const Buffer> page_;
  Bytes window_;  // The part of the page that is in the section.
  u64 position_ = 0, window_start_ = 0;
};

}  // namespace pipex::formats
