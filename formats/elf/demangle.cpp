#include "formats/elf/demangle.h"

#include <cstdlib>
#include <memory>

#define HAVE_DECL_BASENAME 1  // Or libiberty declares one that clashes with the C library's.
#include <libiberty/demangle.h>

namespace pipex::formats {
std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z") && !symbol.starts_with("_R")) return symbol;
  // A version or "@plt" is no part of the mangling, and neither is what LTO adds.
  const auto suffix_at = std::min(symbol.find('@'), symbol.size());
  const std::string mangled = symbol.substr(0, std::min(suffix_at, symbol.find(".llvm.")));

  using Text = std::unique_ptr<char, decltype(&std::free)>;
  // Legacy Rust names are valid C++ names too, so Rust goes first.
  Text readable(rust_demangle(mangled.c_str(), DMGL_NO_OPTS), std::free);
  if (!readable) readable.reset(cplus_demangle_v3(mangled.c_str(), DMGL_NO_OPTS));
  return readable ? readable.get() + symbol.substr(suffix_at) : symbol;
}
}  // namespace pipex::formats
