#pragma once

#include <vector>

#include "pipeline/io/files.h"

namespace pipex::pipeline {

// An array of any size, whose start is in memory and whose rest is in a temporary file. An item
// that was never set is all zeros.
template <class T>
class SparseArray {
 public:
  explicit SparseArray(u64 most_bytes) : most_in_memory_(most_bytes / sizeof(T)) {}

  T get(u64 index) const {
    T item{};
    if (index < start_.size()) return start_[index];
    if (index >= most_in_memory_ && file_)
      read_at(file_.get(), index * sizeof(T), std::as_writable_bytes(std::span(&item, 1)));
    return item;
  }
  void set(u64 index, const T& item) {
    if (index < most_in_memory_) {
      if (index >= start_.size()) start_.resize(index + 1);
      start_[index] = item;
      return;
    }
    if (!file_) file_ = open_temporary_file();
    write_at(file_.get(), index * sizeof(T), std::as_bytes(std::span(&item, 1)));
  }

 private:
  u64 most_in_memory_;
  std::vector<T> start_;
  UniqueFd file_;
};

}  // namespace pipex::pipeline
