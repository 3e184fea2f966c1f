#pragma once

#include <set>

#include "pipeline/views/annotate/profile_binaries.h"

namespace pipex::pipeline {

// Finds the source files that debug data names, and reads lines of them.
class SourceFiles {
 public:
  // As objdump's flags of these names.
  struct Paths {
    std::string prefix = {};
    u64 prefix_strip = 0;
  };
  using Lines = std::map<u32, std::string>;

  SourceFiles(Paths paths, ProfileBinaries& binaries, Messages& messages)
      : paths_(std::move(paths)), binaries_(binaries), messages_(messages) {}

  // Those of the wanted lines that the file has: printable, without tabs, and cut to a length. It
  // warns of a file that is missing or newer than the module's binary.
  Lines read(u32 module, const std::string& path, const std::set<u32>& wanted);

  // Of a file that has been read.
  bool is_newer_than_binary(u32 module, const std::string& path) const {
    return newer_.contains({module, path});
  }

 private:
  std::string local_path_of(const std::string& path) const;
  std::string find(u32 module, const std::string& path);

  Paths paths_;
  ProfileBinaries& binaries_;
  Messages& messages_;
  std::map<std::pair<u32, std::string>, std::string> found_;
  std::set<std::pair<u32, std::string>> newer_;
};

}  // namespace pipex::pipeline
