#pragma once

#include <bit>
#include <type_traits>

#include "formats/bytes.h"

namespace pipex::pipeline {

// 2^64 over the golden ratio. Multiplying by it spreads every bit of a word over the high bits, so
// tables take their indexes from there.
constexpr u64 kHashMultiplier = 0x9e3779b97f4a7c15;

// The rotation brings the well-mixed high bits down, where the next multiplication spreads them.
constexpr u64 hash_step(u64 hash, u64 word) {
  return (std::rotl(hash, 29) ^ word) * kHashMultiplier;
}

// A key with no padding, which can be hashed and compared as bytes.
template <class Key>
concept PlainKey = std::has_unique_object_representations_v<Key> && sizeof(Key) % 4 == 0;

template <PlainKey Key>
u64 hash_of_key(const Key& key) {
  const auto* bytes = reinterpret_cast<const std::byte*>(&key);
  u64 hash = 0;
#pragma GCC unroll 8
  for (std::size_t at = 0; at + 8 <= sizeof(Key); at += 8)
    hash = hash_step(hash, formats::load<u64>(bytes + at));
  if constexpr (sizeof(Key) % 8 != 0)
    hash = hash_step(hash, formats::load<u32>(bytes + sizeof(Key) - 4));
  return hash;
}

// In two lanes, so that each multiplication need not wait for the one before.
inline u64 hash_of_words(formats::Words words, u64 seed) {
  u64 even = seed;
  u64 odd = words.size();
  std::size_t at = 0;
  for (; at + 2 <= words.size(); at += 2) {
    even = hash_step(even, words[at]);
    odd = hash_step(odd, words[at + 1]);
  }
  if (at < words.size()) even = hash_step(even, words[at]);
  return hash_step(even * kHashMultiplier, odd);
}

// For texts of some length, it takes half the time of std::hash.
struct TextHash {
  std::size_t operator()(std::string_view text) const {
    if (text.size() < 8) return std::hash<std::string_view>()(text);
    const Bytes bytes = formats::as_bytes(text);
    return hash_of_words({bytes.data(), bytes.size() / 8},
                         hash_step(bytes.size(), formats::load<u64>(bytes.last(8).data())));
  }
};

}  // namespace pipex::pipeline
