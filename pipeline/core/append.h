#pragma once

#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// Appends an item to a vector that another core has read since it was last filled. The first write
// to each cache line would stall on that core, so this prefetches the next lines for writing.
template <class T>
[[gnu::always_inline]] inline T& append_to(std::vector<T>& items) {
  constexpr std::size_t kAhead = 8 * formats::kCacheLine;
  T& item = items.emplace_back();
#ifdef __x86_64__
  // The builtin needs a compiler flag to emit this. CPUs that lack it ignore it.
  asm volatile("prefetchw %c1(%0)" : : "r"(&item), "i"(kAhead));
#else
  __builtin_prefetch(reinterpret_cast<const char*>(&item) + kAhead, 1);
#endif
  return item;
}

}  // namespace pipex::pipeline
