#include "pipeline/io/spool.h"

#include <fmt/core.h>
#include <system_error>

#include "formats/errors.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {

// libelf reads a file by its descriptor, from the start, so the scratch file cannot serve.
class Spool::TemporaryCopy final : public formats::RandomAccess {
 public:
  void append(Bytes bytes) {
    write_at(file_.get(), size_, bytes);
    size_ += bytes.size();
  }
  u64 size() const override { return size_; }
  int descriptor() override { return file_.get(); }

 private:
  void read_in_range(u64 offset, MutableBytes target) override {
    read_at(file_.get(), offset, target);
  }

  UniqueFd file_ = open_temporary_file();
  u64 size_ = 0;
};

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
      copy_ = std::make_shared<TemporaryCopy>();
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
