#include "formats/elf/demangle.h"

#include <cstdlib>

#define HAVE_DECL_BASENAME 1  // Or libiberty declares one that clashes with the C library's.
#include <libiberty/demangle.h>
#include <exception>

namespace pipex::formats {
namespace {
// A few hundred bytes can stand for gigabytes, and only an exception stops a demangler.
struct NameTooLong : std::exception {};

void append_to_name(const char* piece, std::size_t size, void* name) {
  constexpr std::size_t kLongest = std::size_t{256} << 10;
  if (static_cast<std::string*>(name)->append(piece, size).size() > kLongest) throw NameTooLong();
}
}  // namespace

std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z") && !symbol.starts_with("_R")) return symbol;
  // A version or "@plt" is no part of the mangling, and neither is what LTO adds.
  const auto suffix_at = std::min(symbol.find('@'), symbol.size());
  const std::string mangled = symbol.substr(0, std::min(suffix_at, symbol.find(".llvm.")));

  try {
    // Legacy Rust names are valid C++ names too, so Rust goes first.
    for (const auto demangler : {rust_demangle_callback, cplus_demangle_v3_callback}) {
      std::string readable;
      if (demangler(mangled.c_str(), DMGL_NO_OPTS, append_to_name, &readable) != 0)
        return readable + symbol.substr(suffix_at);
    }
  } catch (const NameTooLong&) {
    return symbol;
  }
  return symbol;
}
}  // namespace pipex::formats
