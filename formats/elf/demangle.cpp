#include "formats/elf/demangle.h"

#include <pthread.h>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <memory>
#include <optional>

#include "formats/text/numbers.h"

#define HAVE_DECL_BASENAME 1  // Or libiberty declares one that clashes with the C library's.
#include <libiberty/demangle.h>

namespace pipex::formats {
namespace {
using Demangled = std::optional<std::string>;
constexpr std::size_t kLongestInPlace = 2048;  // A longer symbol needs a larger stack.

// A symbol of a few hundred bytes can demangle to gigabytes, and only an exception stops a
// demangler.
struct NameTooLong : std::exception {};

void append_to_name(const char* piece, std::size_t size, void* name) {
  constexpr std::size_t kLongest = std::size_t{256} << 10;
  if (static_cast<std::string*>(name)->append(piece, size).size() > kLongest) throw NameTooLong();
}

Demangled demangle_rust_or_cpp(const std::string& mangled, int cpp_options = DMGL_NO_OPTS) {
  try {
    // Legacy Rust names are valid C++ names too, so Rust goes first.
    std::string readable;
    if (rust_demangle_callback(mangled.c_str(), DMGL_NO_OPTS, append_to_name, &readable) != 0)
      return readable;
    readable.clear();
    if (cplus_demangle_v3_callback(mangled.c_str(), cpp_options | DMGL_NO_RECURSE_LIMIT,
                                   append_to_name, &readable) != 0)
      return readable;
  } catch (const std::exception&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// libiberty takes up to some hundred bytes of stack for each byte of a name.
Demangled demangle_with_room(const std::string& mangled) {
  constexpr std::size_t kLongest = 65536, kStackPerByte = 1024;
  if (mangled.size() <= kLongestInPlace) return demangle_rust_or_cpp(mangled);
  if (mangled.size() > kLongest) return std::nullopt;
  std::pair<const std::string&, Demangled> job{mangled, std::nullopt};
  const auto work = [](void* given) -> void* {
    auto& [name, result] = *static_cast<decltype(job)*>(given);
    result = demangle_rust_or_cpp(name);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, (mangled.size() + kLongestInPlace) * kStackPerByte);
  if (::pthread_create(&thread, &attributes, work, &job) == 0) ::pthread_join(thread, nullptr);
  ::pthread_attr_destroy(&attributes);
  return job.second;
}

Demangled demangle_d(const std::string& mangled) {
  // This demangler cannot be stopped, and two back references can double its output.
  constexpr std::ptrdiff_t kMostBackReferences = 32;
  if (mangled.size() > 4096 || std::ranges::count(mangled, 'Q') > kMostBackReferences)
    return std::nullopt;
  const std::unique_ptr<char, decltype(&std::free)> readable(
      dlang_demangle(mangled.c_str(), DMGL_NO_OPTS), std::free);
  if (!readable) return std::nullopt;
  std::string name = readable.get();
  // The parameter list is last, but for qualifiers such as "const".
  const std::size_t close = name.rfind(')');
  if (close == std::string::npos || name.find('.', close) != std::string::npos) return name;
  for (std::size_t at = close + 1, depth = 0; at-- > 0;) {
    if (name[at] == ')') ++depth;
    if (name[at] == '(' && --depth == 0)
      return at > 0 && name[at - 1] == '!' ? name : name.substr(0, at);
  }
  return name;
}

// "__" joins modules, and "$XX" is a byte in hexadecimal.
std::string demangle_ocaml(std::string_view rest) {
  std::string name;
  while (!rest.empty()) {
    const auto code = rest[0] == '$' && rest.size() >= 3
                          ? parse_number<unsigned char>(rest.substr(1, 2), 16)
                          : std::nullopt;
    const bool is_join = rest.starts_with("__");
    name += code ? static_cast<char>(*code) : is_join ? '.' : rest[0];
    rest.remove_prefix(code ? 3 : is_join ? 2 : 1);
  }
  return name;
}

// Takes one type off a JVM descriptor.
Demangled take_java_type(std::string_view& rest) {
  constexpr std::string_view kLetters = "BCDFIJSZ";
  constexpr std::array kPrimitives{"byte", "char", "double", "float",
                                   "int",  "long", "short",  "boolean"};
  const std::size_t dimensions = rest.find_first_not_of('[');
  if (dimensions == std::string_view::npos) return std::nullopt;
  const bool is_class = rest[dimensions] == 'L';
  const std::size_t last = is_class ? rest.find(';') : dimensions;
  if (last == std::string_view::npos ||
      (!is_class && kLetters.find(rest[last]) == std::string_view::npos))
    return std::nullopt;
  std::string type(is_class ? rest.substr(dimensions + 1, last - dimensions - 1)
                            : kPrimitives[kLetters.find(rest[last])]);
  std::ranges::replace(type, '/', '.');
  for (std::size_t i = 0; i < dimensions; ++i) type += "[]";
  rest.remove_prefix(last + 1);
  return type;
}

// "Lpackage/Class;method(ARGUMENTS)RESULT", as perf's JVMTI agent writes it.
Demangled demangle_java(std::string_view rest) {
  Demangled name = take_java_type(rest);
  const std::size_t open = rest.find('(');
  if (!name || open == 0 || open == std::string_view::npos ||
      name->find_first_of(" (") != std::string::npos)
    return std::nullopt;
  name->append(rest[0] == '<' ? "" : ".").append(rest.substr(0, open + 1));
  rest.remove_prefix(open + 1);
  while (!rest.starts_with(')')) {
    const Demangled type = take_java_type(rest);
    if (!type) return std::nullopt;
    name->append(name->ends_with('(') ? "" : ", ").append(*type);
  }
  return *name + ')';
}
}  // namespace

std::string demangle(const std::string& symbol) {
  if (symbol.starts_with('L')) return demangle_java(symbol).value_or(symbol);
  if (symbol.starts_with("caml") && symbol[4] >= 'A' && symbol[4] <= 'Z')
    return demangle_ocaml(std::string_view(symbol).substr(4));
  if (!symbol.starts_with("_Z") && !symbol.starts_with("_R") && !symbol.starts_with("_D"))
    return symbol;
  // A version or "@plt" is no part of the mangling, and neither is what LTO adds.
  const auto suffix_at = std::min(symbol.find('@'), symbol.size());
  const std::string mangled = symbol.substr(0, std::min(suffix_at, symbol.find(".llvm.")));
  const Demangled readable = symbol[1] == 'D' ? demangle_d(mangled) : demangle_with_room(mangled);
  return readable ? *readable + symbol.substr(suffix_at) : symbol;
}

std::string signature_of(const std::string& symbol) {
  // The parts and clones of a function have its signature.
  const std::string mangled = symbol.substr(0, symbol.find_first_of(".@"));
  if (!mangled.starts_with("_Z") || mangled.size() > kLongestInPlace) return "";
  const Demangled name = demangle_rust_or_cpp(mangled);
  const Demangled whole = demangle_rust_or_cpp(mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
  return name && whole && whole->starts_with(*name) ? whole->substr(name->size()) : "";
}

}  // namespace pipex::formats
