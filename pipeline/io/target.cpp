#include "pipeline/io/target.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cstdio>
#include <filesystem>
#include <random>

#include "formats/errors.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/io/file_state.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
std::string temporary_name_beside(const std::string& path) {
  return fmt::format("{}/.pipex-{:08x}", directory_of(path), std::random_device()());
}

// For a path in /proc/PID/fd, the PID.
std::optional<i32> process_of_descriptor(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::string folder = std::filesystem::canonical(directory_of(path), ignored);
  const auto parts = formats::split(folder, "/");
  if (parts.size() < 3 || parts[0] != "proc" || parts.back() != "fd") return std::nullopt;
  return formats::parse_number<i32>(parts[1]);
}

// Follows symlinks, so that the output replaces the file they point to and not the link itself.
std::filesystem::path behind_links(std::filesystem::path path) {
  std::error_code ignored;
  for (int hops = 0;
       hops < 40 && !process_of_descriptor(path) && std::filesystem::is_symlink(path, ignored);
       ++hops)
    path = path.parent_path() / std::filesystem::read_symlink(path);
  return path;
}
}  // namespace

std::optional<int> Target::descriptor_named(const std::string& path) {
  // These work without /proc too.
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  std::error_code ignored;
  const std::filesystem::path last = behind_links(path);
  const auto process = process_of_descriptor(last);
  if (!process || std::to_string(*process) != std::filesystem::read_symlink("/proc/self", ignored))
    return std::nullopt;
  return formats::parse_number<int>(last.filename().string());
}

Target::Target(const std::string& path, MemoryBudget& budget, Interrupts* interrupts, mode_t mode)
    : name_(path), interrupts_(interrupts) {
  if (const auto fd = descriptor_named(path)) {
    // A descriptor with FD_CLOEXEC was opened by pipex, not inherited, so it is refused.
    if (*fd > STDERR_FILENO && ::fcntl(*fd, F_GETFD) != 0)
      throw std::system_error(EBADF, std::generic_category(), "cannot write to " + path);
    output_ =
        std::make_unique<Output>(*fd, *fd == STDOUT_FILENO ? "standard output" : path, budget);
    return;
  }
  const FileState existing = file_state(path);
  if (existing.exists() && process_of_descriptor(behind_links(path))) {
    file_ = UniqueFd(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY));
  } else if (path.empty() || (existing.exists() && !existing.is_regular())) {
    file_ = UniqueFd(::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  } else if (!existing.exists() || ::access(path.c_str(), W_OK) == 0) {
    final_path_ = behind_links(path);
    open_beside(mode);
    // A private file stays private, whatever it replaces.
    const mode_t allowed = (mode & 077) == 0 ? 0700 : 0777;
    if (file_ && existing.exists()) ::fchmod(file_.get(), existing.mode & allowed);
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
