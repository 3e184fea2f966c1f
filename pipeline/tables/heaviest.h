#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// Keeps at most `most` items, the heaviest first. Equals stay in their order.
template <class Item>
void keep_heaviest(std::vector<Item>& items, std::size_t most, auto weight_of) {
  std::ranges::stable_sort(items, std::greater<>(), weight_of);
  if (items.size() > most) items.erase(items.begin() + most, items.end());
}

// The same for the numbers below `count`.
std::vector<u32> heaviest_numbers(u32 count, std::size_t most, auto weight_of) {
  std::vector<u32> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  keep_heaviest(numbers, most, weight_of);
  return numbers;
}

// The same for the keys of a map.
template <class Key, class Sum>
std::vector<Key> heaviest_keys(const std::map<Key, Sum>& sums, std::size_t most) {
  std::vector<Key> keys;
  keys.reserve(sums.size());
  for (const auto& [key, sum] : sums) keys.push_back(key);
  keep_heaviest(keys, most, [&sums](Key key) { return sums.at(key); });
  return keys;
}

}  // namespace pipex::pipeline
