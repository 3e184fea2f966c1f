#pragma once

#include "pipeline/io/file_state.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
// An open input, of any kind and not yet read.
struct Input {
  std::string name;       // For messages.
  std::string directory;  // Set if the input is one; `file` is then its "data".
  UniqueFd file;
  FileState state;  // When it was opened.
  Buffer peeked;    // What has already been taken from a pipe.

  // `path` is a file, a directory or "-". With none, standard input is used if it is a pipe, socket
  // or file, and ./perf.data otherwise. Throws std::runtime_error.
  static Input open(const std::string& path);

  static bool is_on_standard_input();
  static bool is_store_url(std::string_view path) {
    return path.starts_with("clickhouse://") || path.starts_with("clickhouses://");
  }

  bool is_regular_file() const { return state.is_regular(); }
  // Peeks at the first bytes without consuming them. Throws if the input is empty.
  bool looks_like_perf_data();
  // Also only peeks. False for perf data, and for inputs that the recording reader has the best
  // error for: the old perf format, an ELF file, a directory, or an empty or cut-off magic number.
  bool may_be_profile_file();
  bool is_elf_file() { return is_regular_file() && first_bytes().starts_with("\177ELF"); }
  // Whether writing to `path` would replace a part of this input.
  bool is_at(const std::string& path) const;

 private:
  std::string first_bytes();
};
}  // namespace pipex::pipeline
