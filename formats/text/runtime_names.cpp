#include "formats/text/runtime_names.h"

#include <algorithm>
#include <array>

namespace pipex::formats {

bool is_runtime_function(std::string_view name) {
  constexpr std::array<std::string_view, 29> kStarts{
      // C++, Rust and Go.
      "std::", "__gnu_cxx::", "operator new", "operator delete", "core::", "alloc::", "__rust_",
      "runtime.",
      // glibc, and other allocators.
      "malloc", "cfree", "_int_", "__libc_malloc", "__libc_free", "__libc_calloc", "__libc_realloc",
      "__GI_", "tcache_", "unlink_chunk", "sysmalloc", "__mem", "__str", "memcpy", "memmove",
      "memset", "je_", "_rjem_", "mi_", "tc_", "tcmalloc::"};
  // Rust's "<alloc::vec::Vec<T> as Clone>::clone"
  if (name.starts_with('<')) name.remove_prefix(1);
  return name == "free" || name == "calloc" || name == "realloc" ||
         std::ranges::any_of(kStarts,
                             [name](std::string_view start) { return name.starts_with(start); });
}

}  // namespace pipex::formats
