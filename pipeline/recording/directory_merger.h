#pragma once

#include "pipeline/recording/file_reader.h"

namespace pipex::pipeline {
struct DirectoryFile {
  std::string name;
  FileRange range;
  UniqueFd descriptor = {};  // Empty if the caller keeps it open.
};

// Merges the files of `perf record --threads` by time as it reads them. They have no FINISHED_ROUND
// records, so it calls `on_round` itself. A damaged file stops at the damage, and the error is
// thrown after the others are read. `on_piece` gets the number of bytes of each read.
void merge_files(std::vector<DirectoryFile> files, const RecordSplitter::Parts& around,
                 const std::function<void(u64)>& on_piece);
}  // namespace pipex::pipeline
