#pragma once

#include <sys/types.h>
#include <csignal>
#include <string>
#include <utility>
#include <vector>

#include "pipeline/io/files.h"

namespace pipex::pipeline {

struct ChildExit {
  int code = 0;  // As a shell gives it: 128 and the signal, if one ended it.
  // These include the children that it has waited for.
  u64 cpu_ns = 0, kernel_ns = 0;
};
ChildExit wait_for_child(pid_t pid);
// Whether an exit code says SIGINT or SIGTERM.
constexpr bool is_requested_end(int status) {
  return status == 128 + SIGINT || status == 128 + SIGTERM;
}
// As exec takes them.
std::vector<char*> pointers_to(std::vector<std::string>& texts);
// Our own variables, with these ("NAME=value") beside them or in their place.
std::vector<std::string> environment_with(const std::vector<std::string>& changes);

// Another program, found on the PATH. If it has not been waited for, it is killed with this object.
class ChildProcess {
 public:
  struct Handover {
    int own, childs;  // Descriptors.
  };
  struct Options {
    std::vector<Handover> descriptors = {};
    std::vector<std::string> variables = {};  // "NAME=value", beside or in place of our own.
    bool has_own_group = false;               // A terminal's signals then do not reach it.
  };

  // Throws std::system_error if it cannot be started.
  ChildProcess(std::vector<std::string> words, const Options& options);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t pid() const { return pid_; }
  void send(int signal) const;
  int wait() { return wait_for_child(std::exchange(pid_, 0)).code; }

 private:
  pid_t pid_ = 0;
};

struct Pipe {
  Pipe();  // Throws std::system_error.

  UniqueFd read_end, write_end;
};

}  // namespace pipex::pipeline
