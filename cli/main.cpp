#include <fcntl.h>

#include <csignal>

#include "cli/command.h"

int main(int argc, char** argv) {
  // Both become errors of the write that caused them, which is checked.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If a standard descriptor is closed, the next file opened would take its place. Opened the wrong
  // way round, this stand-in makes each use fail instead.
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  using pipex::cli::Name;
  if (argc == 0) return pipex::cli::exit_code::kError;
  const Name name = pipex::pipeline::base_name_of(argv[0]) == "perf" ? Name::perfs : Name::own;
  return pipex::cli::run_program({argv + 1, argv + argc}, name);
}
