#include "pipeline/core/keyed_sort.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace pipex::pipeline {
namespace {
class KeyedSort {
 public:
  KeyedSort(std::span<u32> items, const std::vector<std::function<u64(u32)>>& keys,
            const std::function<void(std::span<const u32>)>& prefetch)
      : items_(items),
        keys_(keys),
        prefetch_(prefetch),
        keyed_(items.size()),
        spare_(items.size()) {}

  void sort(std::size_t first, std::size_t end, std::size_t level) {
    if (level == keys_.size() || end - first < 2) return;
    const auto part = std::span(keyed_).subspan(first, end - first);
    constexpr std::size_t kGroupSize = 64;
    for (std::size_t at = first; at < end; ++at) {
      if (prefetch_ && (at - first) % kGroupSize == 0)
        prefetch_(items_.subspan(at, std::min(kGroupSize, end - at)));
      keyed_[at] = {keys_[level](items_[at]), items_[at]};
    }
    if (!std::ranges::is_sorted(part, comes_before)) {
      sort_part(part);
      for (std::size_t at = first; at < end; ++at) items_[at] = keyed_[at].item;
    }
    for (std::size_t start = first, stop = first; start < end; start = stop) {
      while (stop < end && keyed_[stop].key == keyed_[start].key) ++stop;
      sort(start, stop, level + 1);
    }
  }

 private:
  struct Keyed {
    u64 key;
    u32 item;
  };

  static bool comes_before(const Keyed& left, const Keyed& right) { return left.key < right.key; }

  // A radix sort on only the bytes that differ between keys, which are usually few. The radix sorts
  // of libraries are not stable.
  void sort_part(std::span<Keyed> part) {
    constexpr std::size_t kLeastForRadix = 128;
    if (part.size() < kLeastForRadix) {
      std::ranges::stable_sort(part, comes_before);
      return;
    }
    u64 differing = 0;
    for (const Keyed& next : part) differing |= next.key ^ part[0].key;
    std::span<Keyed> from = part;
    std::span<Keyed> to = std::span(spare_).first(part.size());
    for (unsigned shift = 0; shift < 64; shift += 8) {
      if ((differing >> shift & 0xff) == 0) continue;
      std::array<u32, 256> places{};
      for (const Keyed& next : from) ++places[next.key >> shift & 0xff];
      std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
      for (const Keyed& next : from) to[places[next.key >> shift & 0xff]++] = next;
      std::swap(from, to);
    }
    if (from.data() != part.data()) std::ranges::copy(from, part.begin());
  }

  std::span<u32> items_;
  const std::vector<std::function<u64(u32)>>& keys_;
  const std::function<void(std::span<const u32>)>& prefetch_;
  std::vector<Keyed> keyed_, spare_;
};
}  // namespace

void sort_by_keys(std::span<u32> items, const std::vector<std::function<u64(u32)>>& keys,
                  const std::function<void(std::span<const u32>)>& prefetch) {
  KeyedSort(items, keys, prefetch).sort(0, items.size(), 0);
}

}  // namespace pipex::pipeline
