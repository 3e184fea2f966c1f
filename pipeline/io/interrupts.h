#pragma once
#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace pipex::pipeline {
// Handles SIGINT, SIGTERM and SIGHUP on its own thread. While a live input is being read, the first
// signal changes nothing, because the recorder got it too and is flushing; the second, or the end
// of a grace period, stops the input. Otherwise, or if that does not help, the process exits.
class Interrupts {
 public:
  explicit Interrupts(std::chrono::milliseconds grace = std::chrono::seconds(5));
  ~Interrupts();

  // Marks the input as live before it has a `stop` function: while waiting for a pipe's first
  // bytes, or during a read that cannot be stopped. The first signal then does not end the process
  // at once.
  void await_input();
  // `stop` runs on the signal thread. An empty function says that the live input has ended.
  void set_live_input(std::function<void()> stop);
  // Sets a temporary file to remove if a signal ends the process. An empty path clears it.
  void set_temporary_file(const std::string& path);
  // `listener` runs on the signal thread for each signal. If it returns true, the signal has no
  // other effect. An empty function removes it.
  void set_listener(std::function<bool(int signal)> listener);
  // Ends the live input, now or as soon as there is one. This is not an error. Safe from any
  // thread.
  void stop_input();
  bool has_stopped_input() const;
  // The signal that cut the input short, or zero.
  int stopping_signal() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};
}  // namespace pipex::pipeline
