#include "pipeline/io/target.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>
#include <random>

#include "formats/errors.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
std::string temporary_name_beside(const std::string& path) {
  return fmt::format("{}/.pipex-{:08x}", directory_of(path), std::random_device()());
}

// Replacing a link would cut it; the file behind it is what the user means.
std::string behind_links(std::filesystem::path path) {
  for (int hops = 0; hops < 40 && std::filesystem::is_symlink(path); ++hops) {
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}
}  // namespace

Target::Target(const std::string& path, MemoryBudget& budget, Interrupts* interrupts, mode_t mode)
    : name_(path), interrupts_(interrupts) {
  if (path == "-" || path == "/dev/stdout") {
    output_ = std::make_unique<Output>(STDOUT_FILENO, "standard output", budget);
    return;
  }
  struct stat existing {};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (path.empty() || (exists && !S_ISREG(existing.st_mode))) {
    file_ = UniqueFd(::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  } else if (!exists || ::access(path.c_str(), W_OK) == 0) {
    final_path_ = behind_links(path);
    open_beside(mode);
    if (file_ && exists) ::fchmod(file_.get(), existing.st_mode & 0777);
  }
  if (!file_) formats::throw_errno("cannot write to " + path);
  output_ = std::make_unique<Output>(file_.get(), path, budget);
}

Target::~Target() {
  if (temporary_path_.empty()) return;
  ::unlink(temporary_path_.c_str());
  set_temporary_path("");
}

void Target::set_temporary_path(const std::string& path) {
  temporary_path_ = path;
  if (interrupts_ != nullptr) interrupts_->set_temporary_file(path);
}

void Target::open_beside(mode_t mode) {
  // A file with no name leaves nothing behind even on SIGKILL, but giving it one needs /proc.
  if (::access("/proc/self/fd", F_OK) == 0) {
    file_ =
        UniqueFd(::open(directory_of(final_path_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
    if (file_) return;
  }
  const std::string path = temporary_name_beside(final_path_);
  file_ = UniqueFd(::open(path.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
  if (file_) set_temporary_path(path);
}

void Target::commit() {
  output_->drain();
  if (!is_regular_file()) return;
  // Some file systems report a full disk only when a descriptor is closed.
  if (::close(::dup(file_.get())) != 0) formats::throw_errno("cannot write to " + name_);
  if (temporary_path_.empty()) {
    const std::string path = temporary_name_beside(final_path_);
    const std::string unnamed = fmt::format("/proc/self/fd/{}", file_.get());
    if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) != 0)
      formats::throw_errno("cannot write to " + name_);
    set_temporary_path(path);
  }
  if (std::rename(temporary_path_.c_str(), final_path_.c_str()) != 0)
    formats::throw_errno("cannot replace " + name_);
  set_temporary_path("");
}
}  // namespace pipex::pipeline
