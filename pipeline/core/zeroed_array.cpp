#include "pipeline/core/zeroed_array.h"

#include <sys/mman.h>

#include <new>

namespace pipex::pipeline {
namespace {
constexpr std::size_t kLeastMappedSize = 128 * kKiB;  // Below it, system calls would cost more.

// Older kernels place a map anywhere, and then its ends get no huge pages.
void* map_huge_pages(std::size_t size) {
  const std::size_t slack = size >= kHugePageSize ? kHugePageSize : 0;
  void* pages =
      ::mmap(nullptr, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  if (slack == 0) return pages;
  const auto address = reinterpret_cast<std::uintptr_t>(pages);
  const std::size_t before = formats::align_up(address, kHugePageSize) - address;
  char* start = static_cast<char*>(pages) + before;
  if (before > 0) ::munmap(pages, before);
  ::munmap(start + size, slack - before);
  ::madvise(start, size, MADV_HUGEPAGE);
  return start;
}

std::size_t mapped_size(std::size_t size) {
  constexpr std::size_t kLargestPage = 64 * kKiB;
  return formats::align_up(size, kLargestPage);
}
}  // namespace

ZeroedBytes::ZeroedBytes(std::size_t size) {
  if (size == 0) return;
  bytes_ = {size < kLeastMappedSize ? std::calloc(size, 1) : map_huge_pages(mapped_size(size)),
            Release{size}};
  if (!bytes_) throw std::bad_alloc();
}

void ZeroedBytes::Release::operator()(void* bytes) const {
  if (size < kLeastMappedSize) return std::free(bytes);
  ::munmap(bytes, mapped_size(size));
}

}  // namespace pipex::pipeline
