#include "pipeline/io/spillable.h"

#include <fcntl.h>

#include <system_error>

namespace pipex::pipeline {
std::optional<u64> ScratchFile::append(Bytes bytes) {
  if (has_failed_) return std::nullopt;
  try {
    if (!file_) file_ = open_temporary_file();
    write_at(file_.get(), size_, bytes);
  } catch (const std::system_error&) {
    has_failed_ = true;
    return std::nullopt;
  }
  const u64 offset = size_;
  size_ += bytes.size();
  return offset;
}

void ScratchFile::read(u64 offset, MutableBytes target) const {
  if (read_at(file_.get(), offset, target) != target.size())
    throw std::runtime_error("a temporary file was cut short");
}

void ScratchFile::release(u64 offset, u64 size) const {
  ::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              static_cast<off_t>(size));
}

std::string text_at(const SpillableArray<char>& texts, std::size_t offset) {
  std::vector<char> room;
  for (std::size_t length = 256;; length *= 16) {
    const auto piece = texts.view(offset, length, room);
    const auto text = formats::text_until_nul(std::as_bytes(piece));
    if (text.size() < length) return std::string(text);
  }
}
}  // namespace pipex::pipeline
