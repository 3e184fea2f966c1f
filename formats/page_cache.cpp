#include "formats/page_cache.h"

namespace pipex::formats {

std::shared_ptr<const Buffer> PageCache::page(const std::shared_ptr<RandomAccess>& source,
                                              u64 number) {
  if (slots_.empty()) {
    slots_.resize(slot_count_);
    held_bytes_ = slot_count_ * sizeof(Slot);
  }
  Slot& slot = slots_[(number + std::hash<RandomAccess*>()(source.get()) / 16) % slot_count_];
  if (slot.source.lock() == source && slot.number == number) return slot.bytes;
  if (!slot.bytes) held_bytes_ += kPageSize;
  if (slot.bytes.use_count() != 1) slot.bytes = std::make_shared<Buffer>();
  slot.source.reset();  // In case the read fails.
  slot.bytes->resize(
      std::min(kPageSize, source->size() - std::min(source->size(), number * kPageSize)));
  source->read(number * kPageSize, *slot.bytes);
  slot.source = source;
  slot.number = number;
  return slot.bytes;
}

void PageCache::read(const std::shared_ptr<RandomAccess>& source, u64 offset, MutableBytes target) {
  source->check_range(offset, target.size());
  while (!target.empty()) {
    const auto held = page(source, offset / kPageSize);
    const Bytes rest = Bytes(*held).subspan(offset % kPageSize);
    const std::size_t count = std::min(rest.size(), target.size());
    std::memcpy(target.data(), rest.data(), count);
    target = target.subspan(count);
    offset += count;
  }
}

void PageCache::clear() {
  slots_ = std::vector<Slot>();
  held_bytes_ = 0;
}

}  // namespace pipex::formats
