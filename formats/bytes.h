#pragma once
#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace pipex {
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using Bytes = std::span<const std::byte>;
using MutableBytes = std::span<std::byte>;
using Buffer = std::vector<std::byte>;

constexpr u64 kKiB = 1024;
constexpr u64 kMiB = 1024 * kKiB;
constexpr u64 kGiB = 1024 * kMiB;

// Times are in nanoseconds.
constexpr u64 kMicrosecond = 1000, kMillisecond = 1'000'000, kSecond = 1'000'000'000;

// These two are in the standard library of later versions of C++.
constexpr u64 saturating_add(u64 left, u64 right) { return left + std::min(right, ~left); }
template <class Projection = std::identity>
bool contains(const auto& range, const auto& value, Projection projection = {}) {
  return std::ranges::find(range, value, projection) != std::ranges::end(range);
}
}  // namespace pipex

namespace pipex::formats {
// Nothing in a recording is reliably aligned, so every access goes through memcpy.
template <class T>
T load(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof(T));
  return value;
}

template <class T>
void store(std::byte* at, T value) {
  std::memcpy(at, &value, sizeof(T));
}

template <std::integral T>
constexpr T byte_swapped(T value) {
  if constexpr (sizeof(T) == 8) return static_cast<T>(__builtin_bswap64(static_cast<u64>(value)));
  if constexpr (sizeof(T) == 4) return static_cast<T>(__builtin_bswap32(static_cast<u32>(value)));
  if constexpr (sizeof(T) == 2) return static_cast<T>(__builtin_bswap16(static_cast<u16>(value)));
  return value;
}

constexpr std::size_t kCacheLine = 64;

// Prefetches the cache line at any address. Without the asm, g++ assumes that a function that only
// prefetches has no effect, and drops its calls. It is a lambda so that argument-dependent lookup
// does not find it for Boost's own calls to `prefetch`.
inline constexpr auto prefetch = [](const void* at) {
  __builtin_prefetch(at);
  asm volatile("");
};

inline void prefetch_all(Bytes bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += kCacheLine) prefetch(&bytes[at]);
}

constexpr bool kHostIsBigEndian = std::endian::native == std::endian::big;

constexpr u64 align_up(u64 value, u64 step) { return (value + step - 1) / step * step; }

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

inline std::string_view text_until_nul(Bytes bytes) {
  const auto text = as_text(bytes);
  return text.substr(0, text.find('\0'));
}

// A view of 64-bit words that may be unaligned.
class Words {
 public:
  Words() = default;
  Words(const std::byte* data, std::size_t size) : data_(data), size_(size) {}
  explicit Words(std::span<const u64> words) : Words(std::as_bytes(words).data(), words.size()) {}

  u64 operator[](std::size_t index) const { return load<u64>(data_ + 8 * index); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Bytes bytes() const { return {data_, 8 * size_}; }

 private:
  const std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};
}  // namespace pipex::formats
