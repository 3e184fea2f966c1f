#pragma once

#include "pipeline/binaries/binary_finder.h"

namespace pipex::pipeline {

// Finds the files that hold a binary's debug data. Each search returns null if there is none.
class DebugFileFinder {
 public:
  explicit DebugFileFinder(BinaryFinder& binaries)
      : binaries_(binaries), opener_(binaries.opener()), store_(binaries.store()) {}

  // `binary` may be null.
  ElfRef find_debug_file(const Dso& dso, const formats::ElfFile* binary);
  // The file to which dwz moved what several debug files have in common.
  ElfRef find_shared_debug_file(const formats::ElfFile& user);
  // A .dwo file.
  ElfRef find_split_file(const Dso& dso, const std::string& name, const std::string& directory);
  // The .dwp file beside the binary or its debug file.
  ElfRef find_package(const Dso& dso, const formats::ElfFile& debug);

  // Starts fetching what the DSO lacks, without waiting. Returns whether a download is under way.
  // A binary that has its own symbols needs its debug file only for `wants_sources`.
  bool fetch_ahead(const Dso& dso, bool wants_sources);

 private:
  BinaryFinder& binaries_;
  ElfOpener& opener_;
  BuildIdStore& store_;
};

}  // namespace pipex::pipeline
