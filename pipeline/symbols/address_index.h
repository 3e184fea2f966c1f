#pragma once
#include <list>

#include "formats/address_entry.h"
#include "pipeline/io/spillable.h"

namespace pipex::pipeline {
using formats::AddressEntry;

// Entries by address, at 16 bytes each, or a thirty-second of a byte once spilled. A table larger
// than the budget is built as several sorted segments, which spill as they are added.
class AddressIndex {
 public:
  static constexpr std::size_t kSegmentSize = 256 * 1024;

  explicit AddressIndex(const Storage& storage) : storage_(storage) {}

  // Entries with one start keep the order in which they were added. Throws NoRoomOnDisk.
  void add_segment(std::vector<AddressEntry> entries);
  // The last `count` entries that start at or before `address`, in order. They are good until the
  // next spill or use of `room`.
  std::span<const AddressEntry> preceding(u64 address, std::size_t count,
                                          std::vector<AddressEntry>& room) const;
  // The last entry that starts at or before `address`, if it holds it.
  std::optional<AddressEntry> find(u64 address) const;

  // For segments whose entries are disjoint: the one that holds `address` in the latest that has
  // one.
  std::optional<AddressEntry> find_newest(u64 address) const;
  // The first entry that starts after `address`.
  std::optional<AddressEntry> following(u64 address) const;
  bool empty() const { return segments_.empty(); }
  bool spill();

 private:
  struct Segment {
    Segment(const Storage& storage, std::vector<AddressEntry> sorted, std::vector<u64> starts)
        : end(sorted.back().start + sorted.back().size),
          entries(storage, std::move(sorted)),
          page_starts(std::move(starts)) {}
    // As `preceding`. The result may lie in `room`.
    std::span<const AddressEntry> up_to(u64 address, std::size_t count,
                                        std::vector<AddressEntry>& room) const;

    std::optional<AddressEntry> after(u64 address, std::vector<AddressEntry>& room) const;

    u64 end;
    SpillableArray<AddressEntry> entries;
    std::vector<u64> page_starts;
  };
  Storage storage_;
  std::list<Segment> segments_;
  u64 resident_bytes_ = 0;
};
}  // namespace pipex::pipeline
