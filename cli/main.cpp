#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "cli/program.h"

int main(int argc, char** argv) {
  // Both become errors of the write that caused them, which is checked.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If a standard descriptor is closed, the next file opened would take its place. Opened the wrong
  // way round, this stand-in makes each use fail instead.
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  if (argc == 0) return pipex::cli::run_program("", {});
  return pipex::cli::run_program(argv[0], {argv + 1, argv + argc});
}
