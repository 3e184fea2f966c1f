#pragma once

#include <string>
#include <string_view>

namespace pipex::formats {

// A function's name without template and generic arguments, ABI tags, inline namespaces and a
// symbol version.
std::string short_name(std::string_view name);

// "memcpy" for "memcpy@@GLIBC_2.14".
std::string_view without_version(std::string_view name);

// Matches what a compiler appends to the name of a function's clone or split-off part.
inline constexpr const char* kCloneSuffix =
    R"((\.(constprop|isra|part|lto_priv|llvm|__uniq|__part|clone|specialized|warm|bolt)(\.[0-9A-F]+)+|\.(cold|localalias|argprom|argelim|retelim|cfi|bolt\.org|org\.0)(\.\d+)*)+$)";
// "parse" for "parse.part.0.cold".
std::string_view without_clone_suffix(std::string_view name);

// A short name in two parts, for a label that has room for only the start.
struct NameParts {
  explicit NameParts(std::string_view name);

  std::string own;    // "push_back"
  std::string scope;  // "std::vector", a package or a script's file. It may be empty.
};

}  // namespace pipex::formats
