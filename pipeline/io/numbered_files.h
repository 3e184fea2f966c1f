#pragma once

#include <string>

#include "formats/bytes.h"

namespace pipex::pipeline {

// The files of a name with "%n" in it, which stands for a number of at least six digits.
class NumberedFiles {
 public:
  explicit NumberedFiles(std::string name) : name_(std::move(name)) {}

  std::string path_of(u64 number) const;
  // One more than the highest number that a file has, or zero.
  u64 first_free_number() const;

 private:
  std::string name_;
};

}  // namespace pipex::pipeline
