#include "pipeline/io/files.h"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "formats/errors.h"
#include "pipeline/io/file_state.h"

namespace pipex::pipeline {
UniqueFd open_regular_file(const std::string& path) {
  const FileState state = file_state(path);
  if (!state.exists()) return {};
  if (state.is_regular()) {
    // The flags and the second look cover a file that is swapped in between.
    UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (!file || file_state(file.get()).is_regular()) return file;
  }
  errno = S_ISDIR(state.mode) ? EISDIR : EINVAL;
  return {};
}

std::size_t read_at(int fd, u64 offset, MutableBytes target) {
  std::size_t filled = 0;
  while (filled < target.size()) {
    const ssize_t count =
        ::pread(fd, &target[filled], target.size() - filled, static_cast<off_t>(offset + filled));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) formats::throw_errno("cannot read a file");
    if (count > 0) filled += static_cast<std::size_t>(count);
  }
  return filled;
}

void write_at(int fd, u64 offset, Bytes bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        ::pwrite(fd, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) formats::throw_errno("cannot write a temporary file");
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

UniqueFd open_temporary_file() {
  // /var/tmp comes first because /tmp is often memory, which a cgroup charges to the process.
  for (const std::string& directory :
       {environment_value("TMPDIR"), std::string("/var/tmp"), std::string("/tmp")}) {
    if (directory.empty()) continue;
    std::string path = directory + "/pipex-XXXXXX";
    UniqueFd file(::mkostemp(path.data(), O_CLOEXEC));
    if (!file) continue;
    ::unlink(path.c_str());
    return file;
  }
  formats::throw_errno("cannot make a temporary file (set TMPDIR)");
}

void for_each_piece(int fd, const std::function<void(std::string_view)>& visit) {
  std::string piece(64 * kKiB, '\0');
  for (;;) {
    const ssize_t count = ::read(fd, piece.data(), piece.size());
    if (count == 0) return;
    if (count < 0 && errno != EINTR) formats::throw_errno("cannot read a file");
    if (count > 0) visit({piece.data(), static_cast<std::size_t>(count)});
  }
}

std::vector<std::string> names_in(const std::string& directory) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator at(directory, error), end; at != end;
       at.increment(error))
    names.push_back(at->path().filename());
  return names;
}

std::string read_small_file(const std::string& path) {
  const UniqueFd file = open_regular_file(path);
  std::string text(16 * kKiB, '\0');
  const ssize_t count = file ? ::read(file.get(), text.data(), text.size()) : 0;
  text.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
  return text;
}

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string under_root(const std::string& root, const std::string& path) {
  return root.empty() ? path : root + std::filesystem::path('/' + path).lexically_normal().string();
}

std::string directory_of(const std::string& path) {
  const auto slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

std::string_view base_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }
}  // namespace pipex::pipeline
