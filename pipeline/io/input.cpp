#include "pipeline/io/input.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "formats/errors.h"
#include "formats/text/numbers.h"
#include "pipeline/io/descriptor.h"

namespace pipex::pipeline {
bool Input::is_on_standard_input() {
  const FileState given = file_state(STDIN_FILENO);
  return given.is_pipe() || given.is_regular() || S_ISSOCK(given.mode);
}

Input Input::open(const std::string& path) {
  if (is_store_url(path))
    throw std::runtime_error(
        "ClickHouse holds sums and no recording, so only report, export and diff read it");
  Input input;
  if (path == "-" || (path.empty() && is_on_standard_input())) {
    input.name = "standard input";
    input.file = UniqueFd(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
  } else {
    input.name = path.empty() ? "perf.data" : path;
    std::error_code ignored;
    if (std::filesystem::is_directory(input.name, ignored)) input.directory = input.name;
    const std::string file = input.directory.empty() ? input.name : input.name + "/data";
    input.file = UniqueFd(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
    if (!input.file && path.find("://") != std::string::npos)
      throw std::runtime_error("cannot open " + file +
                               ": a URL must start with clickhouse:// or clickhouses://");
    if (!input.file)
      formats::throw_errno("cannot open " + file +
                           (path.empty() ? " (name a recording with -i, or pipe one in)" : ""));
  }
  if (input.file) input.state = file_state(input.file.get());
  if (!input.state.exists()) formats::throw_errno("cannot read " + input.name);
  if (::isatty(input.file.get()) != 0)
    throw std::runtime_error(input.name +
                             " is a terminal; pipe a recording in, or name one with -i");
  return input;
}

std::string Input::first_bytes() {
  Buffer start(8);
  if (is_regular_file()) {
    start.resize(read_at(file.get(), static_cast<u64>(::lseek(file.get(), 0, SEEK_CUR)), start));
    return std::string(formats::as_text(start));
  }
  Descriptor pipe(file.get(), name);
  for (std::size_t count = 1; count > 0 && peeked.size() < start.size();) {
    count = pipe.read_some(std::span(start).subspan(peeked.size()));
    peeked.insert(peeked.end(), start.data() + peeked.size(), start.data() + peeked.size() + count);
  }
  return std::string(formats::as_text(peeked));
}

bool Input::looks_like_perf_data() {
  const std::string start = first_bytes();
  if (start.empty()) throw std::runtime_error(name + " is empty");
  return start == "PERFILE2" || start == "2ELIFREP";
}

bool Input::may_be_profile_file() {
  constexpr std::array<std::string_view, 5> kOthers{"PERFILE2", "2ELIFREP", "PERFFILE", "ELIFFREP",
                                                    "\177ELF"};
  const std::string start = first_bytes();
  return directory.empty() && std::ranges::none_of(kOthers, [&start](std::string_view other) {
           return start.starts_with(other) || other.starts_with(start);
         });
}

bool Input::is_at(const std::string& path) const {
  const FileState other = path == "-" ? file_state(STDOUT_FILENO) : file_state(path);
  const auto is = [&other](const FileState& one) {
    return other.exists() && other.identity == one.identity;
  };
  // A socket or a terminal may well be both input and output.
  if (is(state)) return state.is_regular() || state.is_pipe();
  if (directory.empty()) return false;
  std::error_code ignored;
  const auto is_of_recording = [](const std::filesystem::path& part) {
    return part.filename().string().starts_with("data.") &&
           formats::parse_number<u32>(part.filename().string().substr(5));
  };
  if (is_of_recording(path) && std::filesystem::equivalent(directory_of(path), directory, ignored))
    return true;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory, ignored)) {
    const bool is_part =
        is_of_recording(entry.path()) || entry.path().parent_path().filename() == "kcore_dir";
    if (is_part && is(file_state(entry.path().string()))) return true;
  }
  return false;
}
}  // namespace pipex::pipeline
