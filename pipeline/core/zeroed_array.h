#pragma once
#include <sys/mman.h>

#include <memory>

#include "formats/bytes.h"

namespace pipex::pipeline {
// A table that is probed at random. It asks for huge pages: in a virtual machine, the page walk
// costs more than the cache miss. Its items start as zero bytes.
template <class T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t size) : size_(size) {
    void* pages = ::mmap(nullptr, size * sizeof(T), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    ::madvise(pages, size * sizeof(T), MADV_HUGEPAGE);
    items_ = {static_cast<T*>(pages), Unmap{size * sizeof(T)}};
  }

  T& operator[](std::size_t index) const { return items_.get()[index]; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(T* pages) const { ::munmap(pages, bytes); }
  };
  std::unique_ptr<T, Unmap> items_{nullptr, Unmap{0}};
  std::size_t size_ = 0;
};
}  // namespace pipex::pipeline
