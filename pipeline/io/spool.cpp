#include "pipeline/io/spool.h"

#include <fmt/core.h>
#include <system_error>

#include "formats/errors.h"

namespace pipex::pipeline {

void Spool::append(Bytes piece) {
  size_ += piece.size();
  if (size_ >= 4 * kGiB)
    throw formats::UnusableFile("its decompressed size is over the limit of 4 GiB");
  if (size_ <= most_in_memory_) {
    contents_.insert(contents_.end(), piece.begin(), piece.end());
    return;
  }
  try {
    if (!copy_) {
      copy_ = std::make_shared<TemporaryFile>();
      copy_->append(contents_);
      contents_ = Buffer();
    }
    copy_->append(piece);
  } catch (const std::system_error& error) {
    throw formats::UnusableFile(fmt::format(
        "it cannot be decompressed to a temporary file, {}; set TMPDIR", error.code().message()));
  }
}

std::shared_ptr<formats::RandomAccess> Spool::finish() {
  if (copy_) return copy_;
  contents_.shrink_to_fit();
  return std::make_shared<formats::MemoryImage>(std::move(contents_));
}

}  // namespace pipex::pipeline
