#include "formats/random_access.h"

#include "formats/errors.h"

namespace pipex::formats {
void RandomAccess::check_range(u64 offset, u64 length) const {
  if (!holds(offset, length)) throw UnusableFile("the file is cut short");
}

void RandomAccess::read(u64 offset, MutableBytes target) {
  check_range(offset, target.size());
  if (!target.empty()) read_in_range(offset, target);
}

Buffer RandomAccess::read(u64 offset, u64 length) {
  check_range(offset, length);
  Buffer contents(length);
  read(offset, contents);
  return contents;
}

void MemoryImage::read_in_range(u64 offset, MutableBytes target) {
  std::memcpy(target.data(), contents_.data() + offset, target.size());
}
}  // namespace pipex::formats
