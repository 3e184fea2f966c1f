#pragma once

#include <cstdlib>
#include <memory>

#include "formats/bytes.h"

namespace pipex::pipeline {

constexpr std::size_t kHugePageSize = 2 * kMiB;

// Zero-filled memory. Large blocks use huge pages: in a virtual machine, the page walk of a random
// access costs more than its cache miss.
class ZeroedBytes {
 public:
  ZeroedBytes() = default;
  explicit ZeroedBytes(std::size_t size);
  void* data() const { return bytes_.get(); }
  std::size_t size() const { return bytes_ ? bytes_.get_deleter().size : 0; }

 private:
  struct Release {
    std::size_t size;
    void operator()(void* bytes) const;
  };
  std::unique_ptr<void, Release> bytes_{nullptr, Release{0}};
};

// A table that is probed at random. Its items start as zero bytes.
template <class T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t size) : bytes_(size * sizeof(T)) {}

  T& operator[](std::size_t index) const { return static_cast<T*>(bytes_.data())[index]; }
  std::size_t size() const { return bytes_.size() / sizeof(T); }
  bool empty() const { return bytes_.data() == nullptr; }

 private:
  ZeroedBytes bytes_;
};

}  // namespace pipex::pipeline
