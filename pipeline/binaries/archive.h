#pragma once

#include "pipeline/binaries/binary_finder.h"

namespace pipex::pipeline {
// Copies the files that name a DSO's symbols into the layout of perf's build-id cache.
class Archive {
 public:
  struct Parts {
    BinaryFinder& finder;
    MemoryBudget& budget;
    Messages& messages;
  };

  Archive(const Parts& parts, std::string directory);

  // Does nothing for a DSO that it has seen. Write errors are thrown.
  void add(Dso& dso);

 private:
  // Returns the entry's directory.
  std::string make_entry(const Dso& dso, const formats::BuildId& id) const;
  void copy(formats::RandomAccess& file, const std::string& path, mode_t mode);
  void copy_kallsyms(const std::string& source, const std::string& path);

  Parts parts_;
  std::string directory_;
};
}  // namespace pipex::pipeline
