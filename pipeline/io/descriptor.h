#pragma once
#include <functional>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>

#include "formats/bytes.h"

// The few uses of Boost.Asio for I/O, behind classes that spare other files its headers.
namespace pipex::pipeline {
// The reader of the output has left, as `head` does. That is no error.
struct ReaderGone : std::runtime_error {
  ReaderGone() : std::runtime_error("the output pipe was closed") {}
};

// Blocking reads and writes on a copy of a descriptor. Asio's asynchronous operations would set
// O_NONBLOCK, which the shell and its other children share. Errors are std::system_error.
class Descriptor {
 public:
  Descriptor(int fd, std::string name);
  ~Descriptor();

  // Returns zero at the end of the input.
  std::size_t read_some(MutableBytes target);
  void write_all(Bytes bytes);
  // If this is a pipe, asks for a larger buffer, which means fewer switches between processes.
  void enlarge_pipe();
  int get();

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::string name_;
};

// One thread that runs jobs in order. It finishes the current job before it is destroyed.
class Worker {
 public:
  Worker();
  ~Worker();
  std::future<void> post(std::function<void()> job);

 private:
  struct State;
  std::unique_ptr<State> state_;
};
}  // namespace pipex::pipeline
