#include "pipeline/io/file_state.h"

#include <fcntl.h>

#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {
namespace {
FileState read_file_state(int fd, const char* path, int flags) {
  struct statx status {};
  if (::statx(fd, path, flags, STATX_BASIC_STATS | STATX_BTIME, &status) != 0) return {};
  return {{status.stx_dev_major, status.stx_dev_minor, status.stx_ino, 0},
          status.stx_size,
          nanoseconds_of(status.stx_mtime),
          (status.stx_mask & STATX_BTIME) != 0 ? nanoseconds_of(status.stx_btime) : 0,
          nanoseconds_of(status.stx_ctime),
          status.stx_uid,
          status.stx_nlink,
          status.stx_mode};
}
}  // namespace

FileState file_state(int fd) { return read_file_state(fd, "", AT_EMPTY_PATH); }
FileState file_state(const std::string& path) { return read_file_state(AT_FDCWD, path.c_str(), 0); }

}  // namespace pipex::pipeline
