#pragma once
#include <string>

namespace pipex::formats {
// The readable form of a C++ or Rust symbol, without its outermost parameter list or Rust's hash.
// Any other name comes back as it is, and so does one that would be longer than 256 KiB.
std::string demangle(const std::string& symbol);
}  // namespace pipex::formats
