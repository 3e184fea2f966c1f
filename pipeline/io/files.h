#pragma once
#include <functional>
#include <string>
#include <vector>

#include "formats/bytes.h"
#include "formats/unique_fd.h"

namespace pipex::pipeline {
using formats::UniqueFd;

// Opens a regular file for reading. Anything else is left unopened, since opening a FIFO blocks and
// opening a device can have effects. On failure the result is empty, and errno says why.
UniqueFd open_regular_file(const std::string& path);

// These throw std::system_error. A read is short only at the end of the file.
std::size_t read_at(int fd, u64 offset, MutableBytes target);
void write_at(int fd, u64 offset, Bytes bytes);
// A file with no name, in $TMPDIR or else /var/tmp or /tmp.
UniqueFd open_temporary_file();
// Reads from the current position to the end. Works on files of /proc, which state no size.
void for_each_piece(int fd, const std::function<void(std::string_view)>& visit);

// The start of a small file, or nothing if it cannot be read.
std::string read_small_file(const std::string& path);
// The entries of a directory, or none if it cannot be read.
std::vector<std::string> names_in(const std::string& directory);
std::string environment_value(const char* name);
// The path as if `root` were "/", which ".." cannot leave. An empty root changes nothing.
std::string under_root(const std::string& root, const std::string& path);
std::string directory_of(const std::string& path);
std::string_view base_name_of(std::string_view path);
}  // namespace pipex::pipeline
