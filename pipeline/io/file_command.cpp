#include "pipeline/io/file_command.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <system_error>

#include "pipeline/io/child_process.h"

namespace pipex::pipeline {

void FileCommand::run_for(const std::string& path, const std::vector<std::string>& variables) {
  // Files also queue up behind a quick command, if a recording is read faster than it was made.
  if (unfinished_++ == 0) started_ = Clock::now();
  if (unfinished_ > 2 && Clock::now() - started_.load() > interval_)
    messages_.warn(
        "the --exec command takes longer than the --every interval, so files are queuing up");
  last_ = worker_.post([this, path, variables] {
    // Use a separate Messages: the run's object belongs to the run's thread.
    const Messages messages;
    try {
      // The recording may be on standard input.
      const UniqueFd nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
      // The Ctrl-C that ends the recording must not cut an upload short.
      ChildProcess shell({"/bin/sh", "-c", "trap '' INT; " + command_, "sh", path},
                         {.descriptors = {{nothing.get(), STDIN_FILENO}}, .variables = variables});
      if (const int status = shell.wait(); status != 0)
        messages.say(fmt::format("the --exec command failed with status {} for {}", status, path));
    } catch (const std::system_error& error) {
      messages.say(fmt::format("the --exec command failed for {}: {}", path, error.what()));
    }
    started_ = Clock::now();
    --unfinished_;
  });
}

void FileCommand::finish() {
  if (last_.valid()) last_.get();
}

}  // namespace pipex::pipeline
