#pragma once

#include "formats/random_access.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {

// A file with no name that grows at its end. It is created on first use. Throws std::system_error.
class TemporaryFile final : public formats::RandomAccess {
 public:
  void append(Bytes bytes) {
    write_at(descriptor(), size_, bytes);
    size_ += bytes.size();
  }
  u64 size() const override { return size_; }
  int descriptor() override {
    if (!file_) file_ = open_temporary_file();
    return file_.get();
  }
  UniqueFd release() {
    descriptor();
    return std::move(file_);
  }

 private:
  void read_in_range(u64 offset, MutableBytes target) override {
    read_at(file_.get(), offset, target);
  }

  UniqueFd file_;
  u64 size_ = 0;
};

}  // namespace pipex::pipeline
