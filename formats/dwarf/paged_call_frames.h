#pragma once

#include "formats/dwarf/call_frames.h"
#include "formats/dwarf/section_cursor.h"

namespace pipex::formats {

// Call frame information that is too large to hold. It lists the entries for its caller to index,
// and shows libdw one at a time. Throws UnusableFile.
class PagedCallFrames {
 public:
  // The file must have the section.
  PagedCallFrames(const ElfFile& file, CallFrames::Section section,
                  const PagedSection::Inflate& inflate);

  void for_each_entry(const std::function<void(u64 entry, u64 start, u64 end)>& visit);
  // For an address that lies in the entry.
  std::optional<FrameRule> rule_at(u64 entry, u64 address, unsigned register_count);
  void release_memory() { pages_.clear(); }
  u64 memory_use() const { return pages_.memory_use() + file_.memory_use(); }

 private:
  // What starts both kinds of entry. `common` is where the CIE of an FDE is.
  struct Head {
    u64 end, pointer_at;
    u8 pointer_size;
    std::optional<u64> common;
  };

  Head read_head(SectionCursor& cursor) const;
  u8 pointer_encoding_of(u64 common);
  u64 read_pointer(SectionCursor& cursor, u8 encoding) const;
  bool is_eh_frame() const { return kind_ == CallFrames::Section::eh_frame; }

  ElfFile file_;
  CallFrames::Section kind_;
  PagedSection section_;
  u64 address_;
  PageCache pages_{128 * kKiB};
};

}  // namespace pipex::formats
