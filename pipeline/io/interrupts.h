#pragma once
#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace pipex::pipeline {
// Hears SIGINT, SIGTERM and SIGHUP on a thread of its own. While a live input is being read, the
// first signal changes nothing, because the recorder got it too and is flushing; the second, or the
// end of a grace period, stops the input. Otherwise, or if that does not help, the process exits.
class Interrupts {
 public:
  explicit Interrupts(std::chrono::milliseconds grace = std::chrono::seconds(5));
  ~Interrupts();

  // For the wait for a pipe's first bytes, and for a read that cannot be stopped.
  void await_input();
  // `stop` runs on the signal thread. An empty function says that the live input has ended.
  void set_live_input(std::function<void()> stop);
  // A temporary file to remove if the process exits here. An empty path takes it back.
  void set_temporary_file(const std::string& path);
  // Runs on the signal thread at each signal, until an empty function takes it back. If it returns
  // true, the signal has no other effect.
  void set_listener(std::function<bool(int signal)> listener);
  // Ends the live input, now or as soon as there is one, and as no failure. Safe from any thread.
  void stop_input();
  bool has_stopped_input() const;
  // The signal that cut the input short, or zero.
  int stopping_signal() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};
}  // namespace pipex::pipeline
