#pragma once
#include <string>

namespace pipex::formats {
// The readable form of a C++, Rust, D, OCaml or Java symbol, without Rust's hash, and but for Java
// without its outermost parameter list.
// Any other name comes back as it is, and so does one that would be longer than 256 KiB.
std::string demangle(const std::string& symbol);
// What `demangle` leaves out of a C++ function, such as "(int, char) const". Empty for any other.
std::string signature_of(const std::string& symbol);
}  // namespace pipex::formats
