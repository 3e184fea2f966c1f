#include "pipeline/io/input.h"

#include <fcntl.h>

#include <filesystem>

#include "formats/errors.h"
#include "pipeline/io/descriptor.h"

namespace pipex::pipeline {
namespace {
bool standard_input_has_data() {
  struct stat status {};
  return ::fstat(STDIN_FILENO, &status) == 0 &&
         (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISREG(status.st_mode));
}
}  // namespace

Input Input::open(const std::string& path) {
  Input input;
  if (path == "-" || (path.empty() && standard_input_has_data())) {
    input.name = "standard input";
    input.file = UniqueFd(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
  } else {
    input.name = path.empty() ? "perf.data" : path;
    std::error_code ignored;
    if (std::filesystem::is_directory(input.name, ignored)) input.directory = input.name;
    const std::string file = input.directory.empty() ? input.name : input.name + "/data";
    input.file = UniqueFd(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
    if (!input.file)
      formats::throw_errno("cannot open " + file +
                           (path.empty() ? " (name a recording with -i, or pipe one in)" : ""));
  }
  if (!input.file || ::fstat(input.file.get(), &input.status) != 0)
    formats::throw_errno("cannot read " + input.name);
  if (::isatty(input.file.get()) != 0)
    throw std::runtime_error(input.name +
                             " is a terminal; pipe a recording in, or name one with -i");
  return input;
}

bool Input::looks_like_perf_data() {
  Buffer start(8);
  std::size_t size = 0;
  if (is_regular_file()) {
    size = read_at(file.get(), static_cast<u64>(::lseek(file.get(), 0, SEEK_CUR)), start);
  } else {
    Descriptor pipe(file.get(), name);
    for (std::size_t count = 1; count > 0 && size < start.size(); size += count)
      count = pipe.read_some(std::span(start).subspan(size));
    peeked.assign(start.begin(), start.begin() + static_cast<std::ptrdiff_t>(size));
  }
  if (size == 0) throw std::runtime_error(name + " is empty");
  return formats::as_text(start) == "PERFILE2" || formats::as_text(start) == "2ELIFREP";
}

bool Input::is_at(const std::string& path) const {
  struct stat other {};
  if (::stat(path.c_str(), &other) != 0) return false;
  std::error_code ignored;
  return (other.st_dev == status.st_dev && other.st_ino == status.st_ino) ||
         (!directory.empty() && base_name_of(path).starts_with("data.") &&
          std::filesystem::equivalent(directory_of(path), directory, ignored));
}
}  // namespace pipex::pipeline
