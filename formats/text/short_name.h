#pragma once

#include <string>
#include <string_view>

namespace pipex::formats {

// A function's name without template and generic arguments, ABI tags, inline namespaces and a
// symbol version.
std::string short_name(std::string_view name);

// "memcpy" for "memcpy@@GLIBC_2.14".
std::string_view without_version(std::string_view name);

// A short name in two parts, for a label that has room for only the start.
struct NameParts {
  explicit NameParts(std::string_view name);

  std::string own;    // "push_back"
  std::string scope;  // "std::vector", a package or a script's file. It may be empty.
};

}  // namespace pipex::formats
