#pragma once

#include <sys/stat.h>

#include <string>

#include "formats/perf/records.h"

namespace pipex::pipeline {

// The time of birth is zero on a file system that keeps none. The generation is not read.
struct FileState {
  formats::FileIdentity identity;
  u64 size = 0;
  i64 modified_at_ns = 0, born_at_ns = 0, status_changed_at_ns = 0;
  u32 owner = 0, links = 0, mode = 0;

  bool exists() const { return mode != 0; }
  bool is_regular() const { return S_ISREG(mode); }
  bool is_pipe() const { return S_ISFIFO(mode); }
};

// All zeros if there is no such file; errno then tells why.
FileState file_state(int fd);
FileState file_state(const std::string& path);

}  // namespace pipex::pipeline
