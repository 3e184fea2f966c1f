#include "pipeline/symbols/layered_ranges.h"

#include <limits>

namespace pipex::pipeline {

void LayeredRanges::add(u64 start, u64 end, u32 number) {
  constexpr std::size_t kLayerSize = 16384, kBytesPerRange = 64;
  const Range range(start, start + std::min<u64>(end - start, std::numeric_limits<u32>::max()));
  open_.set({range, number});
  charge_.set(open_.iterative_size() * kBytesPerRange);
  if (open_.iterative_size() >= kLayerSize) seal();
}

void LayeredRanges::seal() {
  std::vector<AddressEntry> entries;
  entries.reserve(open_.iterative_size());
  for (const auto& [range, number] : open_)
    entries.push_back({range.lower(), static_cast<u32>(range.upper() - range.lower()), number});
  open_.clear();
  charge_.set(0);
  sealed_.add_segment(std::move(entries));
}

std::optional<u32> LayeredRanges::find(u64 address) const {
  // No range can hold the last address, and looking it up would overflow.
  if (address == std::numeric_limits<u64>::max()) return std::nullopt;
  if (const auto found = open_.find(address); found != open_.end()) return found->second;
  const auto entry = sealed_.find_newest(address);
  return entry ? std::optional(entry->ref) : std::nullopt;
}

}  // namespace pipex::pipeline
