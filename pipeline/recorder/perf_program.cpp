#include "pipeline/recorder/perf_program.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/xattr.h>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "formats/errors.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/io/child_process.h"

namespace pipex::pipeline {

namespace {
std::vector<std::string> programs_named(const std::string& name) {
  std::vector<std::string> paths;
  if (name.find('/') != std::string::npos) {
    paths.push_back(name);
  } else {
    const std::string folders = environment_value("PATH");
    for (const std::string_view folder : formats::split(folders, ":"))
      paths.push_back(fmt::format("{}/{}", folder, name));
  }
  std::erase_if(paths, [](const std::string& path) {
    std::error_code ignored;
    return ::access(path.c_str(), X_OK) != 0 || !std::filesystem::is_regular_file(path, ignored);
  });
  return paths;
}

// Its version, and what it was built with.
std::string description_of(const std::string& path) {
  constexpr std::size_t kLongestAnswer = 8192;
  std::error_code ignored;
  if (std::filesystem::equivalent(path, "/proc/self/exe", ignored)) return "pipex";
  const UniqueFd nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  Pipe pipe;
  ChildProcess child({path, "--version", "--build-options"},
                     {.descriptors = {{nothing.get(), STDIN_FILENO},
                                      {pipe.write_end.get(), STDOUT_FILENO},
                                      {nothing.get(), STDERR_FILENO}},
                      .variables = {std::string(PerfProgram::kMark) + "=1"}});
  pipe.write_end = UniqueFd();
  std::string said(kLongestAnswer, '\0');
  std::size_t size = 0;
  for (ssize_t count = 1; count > 0 && size < said.size(); size += std::max<ssize_t>(count, 0))
    count = ::read(pipe.read_end.get(), &said[size], said.size() - size);
  return said.substr(0, size);
}

std::pair<int, int> version_in(const std::string& said) {
  const auto words = formats::split(said, " .-\n");
  if (words.size() < 4 || words[0] != "perf") return std::pair(0, 0);
  return std::pair(formats::parse_number<int>(words[2]).value_or(0),
                   formats::parse_number<int>(words[3]).value_or(0));
}
}  // namespace

std::string find_program(const std::string& name) {
  const auto paths = programs_named(name);
  return paths.empty() ? "" : paths[0];
}

bool PerfProgram::is_privileged() {
  const std::string named = environment_value("PIPEX_PERF");
  return ::getxattr(find_program(named.empty() ? "perf" : named).c_str(), "security.capability",
                    nullptr, 0) > 0;
}

void PerfProgram::take_over(std::vector<std::string> words) const {
  words.insert(words.begin(), path);
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_DFL);
  ::execv(path.c_str(), pointers_to(words).data());
  formats::throw_errno("cannot run " + path);
}

PerfProgram::PerfProgram(const std::string& user) {
  if (!environment_value(kMark).empty())
    throw std::runtime_error("pipex was run in the place of perf; name the real one in PIPEX_PERF");
  const std::string named = environment_value("PIPEX_PERF");
  const auto candidates = programs_named(named.empty() ? "perf" : named);
  for (const std::string& candidate : candidates) {
    const std::string said = description_of(candidate);
    if (said.starts_with("pipex")) continue;
    path = candidate;
    version = version_in(said);
    records_tracepoints = said.find("libtraceevent: [ OFF") == std::string::npos;
    return;
  }
  if (!named.empty())
    throw std::runtime_error(
        fmt::format("PIPEX_PERF names {}, which is {}", named,
                    candidates.empty() ? "not a program" : "pipex itself; name the real perf"));
  throw std::runtime_error(
      fmt::format("{} needs perf, and the PATH has {}; install linux-perf (Debian), "
                  "linux-tools-generic (Ubuntu) or perf (Fedora), or name it in PIPEX_PERF",
                  user, candidates.empty() ? "none" : "only pipex by that name"));
}

}  // namespace pipex::pipeline
