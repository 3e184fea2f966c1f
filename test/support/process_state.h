#pragma once
#include <fcntl.h>
#include <sys/resource.h>

#include <array>
#include <boost/test/unit_test.hpp>
#include <csignal>
#include <string_view>

#include "formats/unique_fd.h"

// For tests that need descriptors, limits or signals of their own.
namespace pipex::test {
struct PipeEnds {
  PipeEnds() {
    std::array<int, 2> ends{};
    BOOST_REQUIRE(::pipe2(ends.data(), O_CLOEXEC) == 0);
    reading = formats::UniqueFd(ends[0]);
    writing = formats::UniqueFd(ends[1]);
  }
  void send(std::string_view text) const {
    BOOST_REQUIRE(::write(writing.get(), text.data(), text.size()) == std::ssize(text));
  }

  formats::UniqueFd reading, writing;
};

// Makes a standard stream lead to `source`, while this lives.
class Redirection {
 public:
  Redirection(int stream, int source) : stream_(stream), saved_(::dup(stream)) {
    ::dup2(source, stream);
  }
  ~Redirection() { ::dup2(saved_.get(), stream_); }

 private:
  int stream_;
  formats::UniqueFd saved_;
};

// Lowers a limit of this process, while this lives.
class LoweredLimit {
 public:
  LoweredLimit(decltype(RLIMIT_NOFILE) resource, rlim_t most) : resource_(resource) {
    ::getrlimit(resource, &saved_);
    const rlimit lowered{most, saved_.rlim_max};
    ::setrlimit(resource, &lowered);
  }
  ~LoweredLimit() { ::setrlimit(resource_, &saved_); }

 private:
  decltype(RLIMIT_NOFILE) resource_;
  rlimit saved_{};
};

// Lets the call that would raise `signal` fail instead, as it does in the program.
class IgnoredSignal {
 public:
  explicit IgnoredSignal(int signal) : signal_(signal), saved_(std::signal(signal, SIG_IGN)) {}
  ~IgnoredSignal() { std::signal(signal_, saved_); }

 private:
  int signal_;
  void (*saved_)(int);
};

// No file can grow while this lives.
struct FullDisk {
  IgnoredSignal ignored{SIGXFSZ};
  LoweredLimit limit{RLIMIT_FSIZE, 0};
};
}  // namespace pipex::test
