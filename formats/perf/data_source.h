#pragma once

#include <string>

#include "formats/bytes.h"

namespace pipex::formats {

// The word that says how a memory access was served, in the terms that perf prints.
class DataSource {
 public:
  explicit DataSource(u64 word) : word_(word) {}

  std::string operation() const;
  std::string level() const;
  std::string snoop() const;
  std::string tlb() const;
  std::string lock() const;
  std::string blocking() const;

 private:
  u64 bits(unsigned first, unsigned width) const {
    return (word_ >> first) & ((u64{1} << width) - 1);
  }

  u64 word_;
};

}  // namespace pipex::formats
