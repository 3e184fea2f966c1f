#pragma once
#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

#include "formats/bytes.h"

namespace pipex::formats {
// Damaged or truncated input, with the place of the damage.
class DecodeError : public std::runtime_error {
 public:
  DecodeError(u64 offset, const std::string& problem)
      : std::runtime_error("byte " + std::to_string(offset) + ": " + problem) {}
  // The same damage, in one of several files.
  DecodeError(const std::string& file, const DecodeError& inner)
      : std::runtime_error(file + ": " + inner.what()) {}
  static DecodeError at_line(std::size_t line, const std::string& problem) {
    return DecodeError("line " + std::to_string(line) + ": " + problem);
  }

 private:
  explicit DecodeError(const std::string& text) : std::runtime_error(text) {}
};

// A binary, debug file or symbol list that cannot be used. Symbols are then missing, but the run
// continues.
class UnusableFile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class NotAnElfFile : public UnusableFile {
 public:
  NotAnElfFile() : UnusableFile("not an ELF file") {}
};

[[noreturn]] inline void throw_errno(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), action);
}
}  // namespace pipex::formats
