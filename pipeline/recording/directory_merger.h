#pragma once

#include "pipeline/recording/event_queue.h"
#include "pipeline/recording/file_reader.h"

namespace pipex::pipeline {
// Merges the files of `perf record --threads` by time as it reads them. The files have no rounds,
// so it makes its own. Damage ends one file; the others are read to their ends before it is thrown.
class DirectoryMerger {
 public:
  explicit DirectoryMerger(const RecordSplitter::Surroundings& surroundings);
  ~DirectoryMerger();

  // `file` may be empty if the caller keeps the descriptor open.
  void add_file(std::string name, const FileRange& range, UniqueFd file = {});
  // `on_piece` hears how many bytes were read.
  void run(const std::function<void(u64)>& on_piece);

 private:
  class Lane;
  RecordSplitter::Surroundings around_;
  ChunkPool pool_;
  EventQueue queue_;
  std::vector<std::unique_ptr<Lane>> lanes_;
};
}  // namespace pipex::pipeline
