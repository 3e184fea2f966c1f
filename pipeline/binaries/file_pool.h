#pragma once
#include <list>
#include <memory>

#include "formats/random_access.h"
#include "pipeline/io/file_state.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
class FilePool;

// A binary whose descriptor the pool may close at any time. Before each read it makes sure that the
// file is still the one that was first opened, and unchanged; if not, it throws UnusableFile.
class PooledFile final : public formats::RandomAccess {
 public:
  PooledFile(FilePool& pool, std::string path, UniqueFd file);
  ~PooledFile() override;

  const FileState& state() const { return state_; }
  const std::string& path() const { return path_; }
  u64 size() const override { return state_.size; }
  int descriptor() override;
  // Another name under which to look for the file when it must be opened again.
  void add_path(std::string path) { other_path_ = std::move(path); }
  // False once the file is deleted or replaced: only the descriptor still leads to it.
  bool can_reopen() const;
  void close();
  // The same file with a descriptor of its own, for another thread. Throws UnusableFile.
  std::shared_ptr<formats::RandomAccess> private_copy();

 private:
  void read_in_range(u64 offset, MutableBytes target) override;
  void adopt(UniqueFd file);

  FilePool& pool_;
  std::string path_, other_path_;
  FileState state_;
  UniqueFd file_;
  std::list<PooledFile*>::iterator place_;
};

// Keeps the number of open binaries below the process's limit.
class FilePool {
 public:
  FilePool();
  // Null unless `path` is a readable regular file; errno then says why.
  std::shared_ptr<PooledFile> open(const std::string& path);

 private:
  friend class PooledFile;
  UniqueFd open_descriptor(const std::string& path);
  void close_one();

  std::size_t capacity_;
  std::list<PooledFile*> open_;  // Least recently used first.
};
}  // namespace pipex::pipeline
