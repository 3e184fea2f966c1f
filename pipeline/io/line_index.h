#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// Reads lines of one text file by their numbers. It counts the file's lines only as far as needed,
// and only once.
class LineIndex {
 public:
  static constexpr std::size_t kMostLineBytes = 4 * kKiB, kMostFileBytes = 256 * kMiB;

  // The path's extension decides what counts as a line break: see formats::skip_line.
  explicit LineIndex(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  // The first is number 1. Nothing if the file has no such line. Throws std::system_error.
  std::optional<std::string> line(int file, u32 number);
  u64 memory_use() const { return breaks_before_block_.capacity() * sizeof(u32); }

 private:
  std::string path_;
  std::vector<u32> breaks_before_block_ = {0};
};

}  // namespace pipex::pipeline
