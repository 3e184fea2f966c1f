#include "pipeline/symbols/layered_ranges.h"

#include <limits>

namespace pipex::pipeline {

void RangeLayer::add(u64 start, u64 end, u32 number) {
  const Range range(start, start + std::min<u64>(end - start, std::numeric_limits<u32>::max()));
  ranges_.set({range, number});
}

std::optional<u32> RangeLayer::find(u64 address) const {
  // No range can hold the last address, and looking it up would overflow.
  if (address == std::numeric_limits<u64>::max()) return std::nullopt;
  const auto found = ranges_.find(address);
  return found != ranges_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<AddressEntry> RangeLayer::entries() const {
  std::vector<AddressEntry> flat;
  flat.reserve(size());
  for (const auto& [range, number] : ranges_)
    flat.push_back({range.lower(), static_cast<u32>(range.upper() - range.lower()), number});
  return flat;
}

void LayeredRanges::add(u64 start, u64 end, u32 number) {
  constexpr std::size_t kLayerSize = 16384;
  open_.add(start, end, number);
  charge_.set(open_.memory_use());
  if (open_.size() >= kLayerSize) seal();
}

void LayeredRanges::seal() {
  std::vector<AddressEntry> entries = open_.entries();
  open_ = RangeLayer();
  charge_.set(0);
  sealed_.add_segment(std::move(entries));
}

std::optional<u32> LayeredRanges::find(u64 address) const {
  if (const auto number = open_.find(address)) return number;
  const auto entry = sealed_.find_newest(address);
  return entry ? std::optional(entry->ref) : std::nullopt;
}

}  // namespace pipex::pipeline
