#pragma once

#include "pipeline/recording/file_reader.h"

namespace pipex::pipeline {
struct DirectoryFile {
  std::string name;
  FileRange range;
  UniqueFd descriptor = {};  // Empty if the caller keeps it open.
};

// Merges the files of `perf record --threads` by time as it reads them. The files have no rounds,
// so it makes its own. Damage ends one file; the others are read to their ends before it is thrown.
// `on_piece` hears how many bytes were read.
void merge_files(std::vector<DirectoryFile> files, const RecordSplitter::Surroundings& around,
                 const std::function<void(u64)>& on_piece);
}  // namespace pipex::pipeline
