#include "formats/dwarf/paged_call_frames.h"

#include <dwarf.h>

#include "formats/field_writer.h"

namespace pipex::formats {

PagedCallFrames::PagedCallFrames(const ElfFile& file, CallFrames::Section section,
                                 const PagedSection::Inflate& inflate)
    : file_(file),
      kind_(section),
      section_(PagedSection::of(file, is_eh_frame() ? ".eh_frame" : ".debug_frame", inflate)),
      address_(is_eh_frame() ? file.section(".eh_frame")->address : 0) {}

PagedCallFrames::Head PagedCallFrames::read_head(SectionCursor& cursor) const {
  const auto length = cursor.length();
  Head head{length.end, cursor.position(), length.offset_size, std::nullopt};
  if (cursor.position() == head.end) return head;
  const u64 pointer = cursor.number(head.pointer_size);
  if (is_eh_frame() && pointer != 0) head.common = head.pointer_at - pointer;
  if (!is_eh_frame() && pointer != ~u64{0} >> (64 - 8 * head.pointer_size)) head.common = pointer;
  return head;
}

u64 PagedCallFrames::read_pointer(SectionCursor& cursor, u8 encoding) const {
  const u64 base = (encoding & 0x70) == DW_EH_PE_pcrel ? address_ + cursor.position() : 0;
  switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
      return base + cursor.number(file_.word_size());
    case DW_EH_PE_uleb128:
      return base + cursor.unsigned_leb();
    case DW_EH_PE_sleb128:
      return base + static_cast<u64>(cursor.signed_leb());
    case DW_EH_PE_udata2:
      return base + cursor.number(2);
    case DW_EH_PE_sdata2:
      return base + static_cast<u64>(static_cast<std::int16_t>(cursor.number(2)));
    case DW_EH_PE_udata4:
      return base + cursor.number(4);
    case DW_EH_PE_sdata4:
      return base + static_cast<u64>(static_cast<i32>(cursor.number(4)));
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return base + cursor.number(8);
    default:
      SectionCursor::fail();
  }
}

u8 PagedCallFrames::pointer_encoding_of(u64 common) {
  SectionCursor cursor(pages_, section_, common);
  read_head(cursor);
  const u8 version = cursor.byte();
  const std::string augmentation = cursor.text();
  if (!augmentation.starts_with('z')) return DW_EH_PE_absptr;
  if (version >= 4) cursor.skip(2);  // The sizes of an address and of a segment.
  // The alignments of code and of data, the return register, and the size of what follows.
  cursor.unsigned_leb();
  cursor.signed_leb();
  version == 1 ? cursor.byte() : cursor.unsigned_leb();
  cursor.unsigned_leb();
  for (const char letter : augmentation) {
    if (letter == 'R') return cursor.byte();
    if (letter == 'L') cursor.skip(1);
    if (letter == 'P') read_pointer(cursor, cursor.byte());
  }
  return DW_EH_PE_absptr;
}

void PagedCallFrames::for_each_entry(const std::function<void(u64, u64, u64)>& visit) {
  std::optional<u64> last_common;
  u8 encoding = 0;
  for (SectionCursor cursor(pages_, section_, 0); cursor.position() + 4 <= section_.size;) {
    const u64 entry = cursor.position();
    const Head head = read_head(cursor);
    if (head.end == head.pointer_at && is_eh_frame()) return;  // The terminator.
    if (head.common) {
      if (head.common != last_common) encoding = pointer_encoding_of(*head.common);
      last_common = head.common;
      const u64 start = read_pointer(cursor, encoding);
      const u64 end = start + read_pointer(cursor, encoding & 0x0f);
      if (start != 0 && start < end) visit(entry, start, end);
    }
    cursor.seek(head.end);
  }
}

std::optional<FrameRule> PagedCallFrames::rule_at(u64 entry, u64 address, unsigned register_count) {
  SectionCursor cursor(pages_, section_, entry);
  const Head head = read_head(cursor);
  if (!head.common) return std::nullopt;
  cursor.seek(*head.common);
  const u64 common_size = cursor.length().end - *head.common;
  const u64 rest = head.pointer_at + head.pointer_size;
  if (common_size > kMiB || head.end - rest > kMiB) return std::nullopt;

  // The CIE and then the FDE, which keeps its address, since its pointers count from there.
  FieldWriter pair(file_.is_foreign());
  const auto copy = [&](u64 offset, u64 size) {
    pair.put_bytes(section_.source->read(section_.offset + offset, size));
  };
  copy(*head.common, common_size);
  copy(entry, head.pointer_at - entry);
  const u64 pointer = is_eh_frame() ? pair.size() : 0;
  head.pointer_size == 8 ? pair.put(pointer) : pair.put(static_cast<u32>(pointer));
  copy(rest, head.end - rest);
  return CallFrames(SectionImage::Kind::of(file_), kind_,
                    is_eh_frame() ? address_ + entry - common_size : 0, pair.bytes())
      .rule_at(address, register_count);
}

}  // namespace pipex::formats
