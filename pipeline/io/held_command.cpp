#include "pipeline/io/held_command.h"

#include <unistd.h>
#include <csignal>
#include <thread>

#include "formats/errors.h"

namespace pipex::pipeline {
namespace {
// In the child of a process with threads, which may neither allocate nor lock.
[[noreturn]] void wait_and_run(char* const* words, char* const* variables,
                               HeldCommand::Output output, const Pipe& release, int failure) {
  constexpr int kNotRun = 127;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) {
    // Under nohup it stays ignored.
    if (std::signal(signal, SIG_DFL) == SIG_IGN && signal == SIGHUP) std::signal(signal, SIG_IGN);
  }
  ::close(release.write_end.get());
  int error = ECANCELED;
  if (char byte = 0; ::read(release.read_end.get(), &byte, 1) == 1) {
    if (output == HeldCommand::Output::to_errors) ::dup2(STDERR_FILENO, STDOUT_FILENO);
    std::signal(SIGQUIT, SIG_DFL);
    ::execvpe(words[0], words, variables);
    error = errno;
  }
  std::ignore = ::write(failure, &error, sizeof(error));
  ::_exit(kNotRun);
}
}  // namespace

HeldCommand::HeldCommand(std::vector<std::string> words, Output output,
                         const std::vector<std::string>& variables, std::function<void()> on_end) {
  const std::vector<char*> pointers = pointers_to(words);
  std::vector<std::string> environment = environment_with(variables);
  const std::vector<char*> variable_pointers = pointers_to(environment);
  Pipe release;
  Pipe failure;
  pid_ = ::fork();
  if (pid_ < 0) formats::throw_errno("cannot start a process");
  if (pid_ == 0)
    wait_and_run(pointers.data(), variable_pointers.data(), output, release,
                 failure.write_end.get());
  release_end_ = std::move(release.write_end);
  std::promise<int> start_error;
  std::promise<ChildExit> exit;
  start_error_ = start_error.get_future();
  exit_ = exit.get_future();
  std::thread([pid = pid_, failure = std::move(failure.read_end),
               start_error = std::move(start_error), exit = std::move(exit),
               on_end = std::move(on_end)]() mutable {
    int error = 0;
    while (::read(failure.get(), &error, sizeof(error)) < 0 && errno == EINTR) continue;
    start_error.set_value(error);
    exit.set_value(wait_for_child(pid));
    if (on_end) on_end();
  }).detach();
}

void HeldCommand::send(int signal) const {
  if (!ends_within({})) ::kill(pid_, signal);
}

}  // namespace pipex::pipeline
