#include "pipeline/recorder/recorded_command.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>
#include <csignal>
#include <system_error>

#include "formats/errors.h"
#include "pipeline/recorder/perf_program.h"

namespace pipex::pipeline {
namespace {
const std::string& existing_program(const std::string& name) {
  if (!find_program(name).empty()) return name;
  const bool exists = name.find('/') != std::string::npos && ::access(name.c_str(), F_OK) == 0;
  throw std::runtime_error(
      fmt::format("cannot run {}: {}", name,
                  exists ? "it is not an executable file" : "there is no such program"));
}

// Shutting a socket down ends its peer's input, whoever else has inherited it.
std::shared_ptr<std::array<UniqueFd, 2>> connected_sockets() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    formats::throw_errno("cannot make a pair of sockets");
  return std::make_shared<std::array<UniqueFd, 2>>(
      std::array{UniqueFd(ends[0]), UniqueFd(ends[1])});
}
}  // namespace

RecordedCommand::RecordedCommand(const std::vector<std::string>& words, Output output,
                                 const std::vector<std::string>& variables)
    : name_(existing_program(words[0])),
      ignores_quit_(nullptr, [before = std::signal(SIGQUIT, SIG_IGN)](
                                 void*) { std::signal(SIGQUIT, before); }),
      witness_({"true"}, output),
      sockets_(connected_sockets()),
      command_(words, output, variables,
               [sockets = sockets_] { ::shutdown((*sockets)[0].get(), SHUT_RDWR); }) {}

RecordedCommand::~RecordedCommand() { end_stand_in(); }

void RecordedCommand::release() {
  std::ignore = ::write(command_.release_end().get(), "\n", 1);
  close_release_end();
}

std::vector<ChildProcess::Handover> RecordedCommand::stand_in_descriptors() {
  return {{(*sockets_)[1].get(), STDIN_FILENO}, {command_.release_end().get(), 4}};
}

void RecordedCommand::end_stand_in() const { ::shutdown((*sockets_)[0].get(), SHUT_RDWR); }

void RecordedCommand::pass_on(int signal) const {
  constexpr auto kDelivery = std::chrono::milliseconds(40);
  if (!witness_.ends_within(kDelivery)) command_.send(signal);
}

void RecordedCommand::check_start() const {
  const int error = command_.start_error();
  if (error == 0) return;
  // The program itself was found.
  if (error == ENOENT)
    throw std::runtime_error(
        fmt::format("cannot run {}: its interpreter or loader is missing", name_));
  throw std::system_error(error, std::generic_category(), "cannot run " + name_);
}

}  // namespace pipex::pipeline
