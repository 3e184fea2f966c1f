#include "pipeline/io/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>

#include "formats/errors.h"

namespace pipex::pipeline {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& changes) {
  std::vector<std::string> variables = changes;
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view variable = *next;
    const std::string_view name = variable.substr(0, variable.find('=') + 1);
    if (std::ranges::none_of(
            changes, [name](const std::string& change) { return change.starts_with(name); }))
      variables.emplace_back(variable);
  }
  return variables;
}

namespace {
struct SpawnSettings {
  explicit SpawnSettings(bool has_own_group) {
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawnattr_init(&attributes);
    // pipex ignores these, which a child would inherit.
    sigset_t signals;
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGPIPE);
    ::sigaddset(&signals, SIGXFSZ);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    ::posix_spawnattr_setflags(&attributes,
                               POSIX_SPAWN_SETSIGDEF | (has_own_group ? POSIX_SPAWN_SETPGROUP : 0));
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    ::posix_spawn_file_actions_destroy(&actions);
    ::posix_spawnattr_destroy(&attributes);
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};
}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> words, const Options& options) {
  SpawnSettings settings(options.has_own_group);
  // Duplicate each descriptor to a high number first, so that one dup2 in the child cannot
  // overwrite the source of another.
  constexpr int kPastHandovers = 10;
  std::vector<UniqueFd> copies;
  for (const Handover& handover : options.descriptors) {
    copies.emplace_back(::fcntl(handover.own, F_DUPFD_CLOEXEC, kPastHandovers));
    ::posix_spawn_file_actions_adddup2(&settings.actions, copies.back().get(), handover.childs);
  }
  std::vector<std::string> variables = environment_with(options.variables);
  const int error =
      ::posix_spawnp(&pid_, words.at(0).c_str(), &settings.actions, &settings.attributes,
                     pointers_to(words).data(), pointers_to(variables).data());
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
}

ChildProcess::~ChildProcess() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  wait();
}

void ChildProcess::send(int signal) const {
  if (pid_ != 0) ::kill(pid_, signal);
}

ChildExit wait_for_child(pid_t pid) {
  constexpr int kSignalBase = 128;
  int status = 0;
  rusage usage{};
  while (::wait4(pid, &status, 0, &usage) < 0 && errno == EINTR) continue;
  const auto length_of = [](timeval time) {
    return static_cast<u64>(time.tv_sec) * kSecond + static_cast<u64>(time.tv_usec) * kMicrosecond;
  };
  return {.code = WIFSIGNALED(status) ? kSignalBase + WTERMSIG(status) : WEXITSTATUS(status),
          .cpu_ns = length_of(usage.ru_utime) + length_of(usage.ru_stime),
          .kernel_ns = length_of(usage.ru_stime)};
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) formats::throw_errno("cannot make a pipe");
  read_end = UniqueFd(ends[0]);
  write_end = UniqueFd(ends[1]);
}

}  // namespace pipex::pipeline
