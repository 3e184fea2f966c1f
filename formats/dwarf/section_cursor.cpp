#include "formats/dwarf/section_cursor.h"

#include "formats/errors.h"

namespace pipex::formats {

PagedSection PagedSection::of(const ElfFile& file, std::string_view name, const Inflate& inflate) {
  const ElfSection* section = file.section(name);
  if (section == nullptr) return {};
  if (!file.is_compressed(*section))
    return {file.shared_source(), section->offset, section->size, file.is_foreign()};
  return {inflate(file, *section), 0, file.inflated_size(*section), file.is_foreign()};
}

void SectionCursor::fail() { throw UnusableFile("its debug data is damaged"); }

void SectionCursor::move_window() {
  if (position_ >= section_.size) fail();
  const u64 place = section_.offset + position_;
  page_ = nullptr;
  window_ = {};
  page_ = pages_.page(section_.source, place / PageCache::kPageSize);
  const u64 skipped = place % PageCache::kPageSize;
  if (skipped >= page_->size()) fail();
  const u64 before = std::min(skipped, position_);
  window_start_ = position_ - before;
  window_ = Bytes(*page_).subspan(skipped - before);
  window_ = window_.first(std::min<u64>(window_.size(), section_.size - window_start_));
}

u64 SectionCursor::number(unsigned size) {
  u64 value = 0;
  if (size > 8) fail();
  if (section_.foreign != kHostIsBigEndian) {
    for (unsigned i = 0; i < size; ++i) value = value << 8 | byte();
  } else {
    for (unsigned i = 0; i < size; ++i) value |= u64{byte()} << 8 * i;
  }
  return value;
}

i64 SectionCursor::signed_leb() {
  const u64 start = position_;
  const u64 value = unsigned_leb();
  const u64 unused_bits = 64 - std::min<u64>(7 * (position_ - start), 64);
  return static_cast<i64>(value << unused_bits) >> unused_bits;
}

std::string SectionCursor::text() {
  constexpr std::size_t kLongest = 256 * kKiB;
  std::string result;
  for (;;) {
    if (position_ - window_start_ >= window_.size()) move_window();
    const Bytes rest = window_.subspan(position_ - window_start_);
    const std::string_view part = text_until_nul(rest);
    result += part.substr(0, kLongest - result.size());
    position_ += part.size();
    if (part.size() < rest.size()) break;
  }
  ++position_;
  return result;
}

SectionCursor::Length SectionCursor::length() {
  constexpr u64 kLongForm = 0xffffffff;
  const u64 first = number(4);
  const u64 size = first == kLongForm ? number(8) : first;
  if (size > section_.size - position_) fail();
  return {position_ + size, static_cast<u8>(first == kLongForm ? 8 : 4)};
}

}  // namespace pipex::formats
