#pragma once

#include "pipeline/binaries/dso.h"
#include "pipeline/binaries/file_pool.h"

namespace pipex::pipeline {

// Opens ELF files by path, also those that are compressed or stored in a zip file.
class ElfOpener {
 public:
  struct Opened {
    std::shared_ptr<PooledFile> file;
    ElfRef elf;
    std::string problem;  // Why `elf` is null.
    Miss miss = Miss::other;
  };

  explicit ElfOpener(MemoryBudget& budget) : budget_(budget) {}

  Opened open_path(const std::string& path, const formats::ZipMember& member = {});
  // Null unless the file has this build ID.
  ElfRef open_with_id(const std::string& path, const formats::BuildId& id);
  FilePool& files() { return files_; }

 private:
  MemoryBudget& budget_;
  FilePool files_;
};

}  // namespace pipex::pipeline
