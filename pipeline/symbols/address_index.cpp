#include "pipeline/symbols/address_index.h"

#include <algorithm>

#include "pipeline/core/backwards.h"

namespace pipex::pipeline {
namespace {
constexpr std::size_t kPageEntries = 256;
}  // namespace

void AddressIndex::add_segment(std::vector<AddressEntry> entries) {
  if (entries.empty()) return;
  if (!std::ranges::is_sorted(entries, {}, &AddressEntry::start))
    std::ranges::stable_sort(entries, {}, &AddressEntry::start);
  std::vector<u64> page_starts;
  for (std::size_t i = 0; i < entries.size(); i += kPageEntries)
    page_starts.push_back(entries[i].start);
  resident_bytes_ += entries.size() * sizeof(AddressEntry);
  segments_.emplace_back(storage_, std::move(entries), std::move(page_starts));
  storage_.keep_to_budget(resident_bytes_, [this] { return spill(); });
}

std::span<const AddressEntry> AddressIndex::Segment::up_to(u64 address, std::size_t count,
                                                           std::vector<AddressEntry>& room) const {
  const auto pages = static_cast<std::size_t>(std::ranges::upper_bound(page_starts, address) -
                                              page_starts.begin());
  if (pages == 0) return {};
  const std::size_t last_page = (pages - 1) * kPageEntries;
  const std::size_t first = last_page - std::min(last_page, count);
  const auto near = entries.view(first, last_page - first + kPageEntries, room);
  const auto size = static_cast<std::size_t>(
      std::ranges::upper_bound(near, address, {}, &AddressEntry::start) - near.begin());
  return near.first(size).last(std::min(size, count));
}

std::span<const AddressEntry> AddressIndex::preceding(u64 address, std::size_t count,
                                                      std::vector<AddressEntry>& room) const {
  if (segments_.size() == 1) return segments_.front().up_to(address, count, room);
  std::vector<AddressEntry> found;
  for (const Segment& segment : segments_) {
    const auto entries = segment.up_to(address, count, room);
    found.insert(found.end(), entries.begin(), entries.end());
  }
  std::ranges::stable_sort(found, {}, &AddressEntry::start);
  room = std::move(found);
  return std::span(room).last(std::min(room.size(), count));
}

std::optional<AddressEntry> AddressIndex::find(u64 address) const {
  std::optional<AddressEntry> last;
  std::vector<AddressEntry> room;
  for (const Segment& segment : segments_) {
    const auto entries = segment.up_to(address, 1, room);
    if (!entries.empty() && (!last || entries[0].start >= last->start)) last = entries[0];
  }
  return last && last->holds(address) ? last : std::nullopt;
}

std::optional<AddressEntry> AddressIndex::Segment::after(u64 address,
                                                         std::vector<AddressEntry>& room) const {
  const auto pages = static_cast<std::size_t>(std::ranges::upper_bound(page_starts, address) -
                                              page_starts.begin());
  const auto near = entries.view((pages - std::min<std::size_t>(pages, 1)) * kPageEntries,
                                 kPageEntries + 1, room);
  const auto next = std::ranges::upper_bound(near, address, {}, &AddressEntry::start);
  return next != near.end() ? std::optional(*next) : std::nullopt;
}

std::optional<AddressEntry> AddressIndex::following(u64 address) const {
  std::optional<AddressEntry> first;
  std::vector<AddressEntry> room;
  for (const Segment& segment : segments_) {
    const auto next = segment.after(address, room);
    if (next && (!first || next->start < first->start)) first = next;
  }
  return first;
}

std::optional<AddressEntry> AddressIndex::find_newest(u64 address) const {
  std::vector<AddressEntry> room;
  for (const Segment& segment : backwards(segments_)) {
    if (address >= segment.end) continue;
    const auto entries = segment.up_to(address, 1, room);
    if (!entries.empty() && entries[0].holds(address)) return entries[0];
  }
  return std::nullopt;
}

bool AddressIndex::spill() {
  if (!std::ranges::all_of(segments_, [](Segment& segment) { return segment.entries.spill(); }))
    return false;
  resident_bytes_ = 0;
  return true;
}
}  // namespace pipex::pipeline
