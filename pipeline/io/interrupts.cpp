#include "pipeline/io/interrupts.h"

#include <unistd.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>
#include <mutex>
#include <thread>

#include "formats/bytes.h"

namespace pipex::pipeline {
class Interrupts::State {
 public:
  explicit State(std::chrono::milliseconds grace) : grace_(grace) {
    // Under nohup it is ignored.
    if (struct sigaction action{};
        ::sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      signals_.add(SIGHUP);
    wait_for_signal();
    thread_ = std::jthread([this] { context_.run(); });
  }
  ~State() { context_.stop(); }

  std::mutex mutex;
  std::function<void()> stop_input;
  std::function<bool(int)> listener;
  bool was_told_to_stop = false, input_was_live = false, awaits_input = false;
  std::string temporary_file;
  int stopping_signal = 0;

 private:
  enum class Cause : u8 { signal, timer };

  void wait_for_signal() {
    signals_.async_wait([this](const boost::system::error_code& error, int signal) {
      if (error) return;
      if (!is_echo(signal)) escalate(signal, Cause::signal);
      wait_for_signal();
    });
  }

  // timeout(1) signals its child and then the child's group, which is one request.
  bool is_echo(int signal) {
    const auto now = std::chrono::steady_clock::now();
    if (signal == last_signal_ && now - last_signal_at_ < std::chrono::milliseconds(50))
      return true;
    last_signal_ = signal;
    last_signal_at_ = now;
    return false;
  }

  void escalate(int signal, Cause cause) {
    const std::lock_guard lock(mutex);
    if (listener && cause == Cause::signal && listener(signal)) return;
    if (!input_was_live) exit_now(signal);
    if (++steps_ > 1) {
      if (stop_input && stopping_signal == 0) {
        stopping_signal = signal;
        stop_input();
      } else if (stop_input || awaits_input || cause == Cause::signal) {
        exit_now(signal);
      } else {
        return;  // The input has ended, and writing the result takes what it takes.
      }
    }
    timer_.expires_after(grace_);
    timer_.async_wait([this, signal](const boost::system::error_code& error) {
      if (!error) escalate(signal, Cause::timer);
    });
  }

  [[noreturn]] void exit_now(int signal) const {
    if (!temporary_file.empty()) ::unlink(temporary_file.c_str());
    ::_exit(128 + signal);
  }

  std::chrono::milliseconds grace_;
  int steps_ = 0, last_signal_ = 0;
  std::chrono::steady_clock::time_point last_signal_at_;
  boost::asio::io_context context_{1};
  boost::asio::signal_set signals_{context_, SIGINT, SIGTERM};
  boost::asio::steady_timer timer_{context_};
  std::jthread thread_;
};

Interrupts::Interrupts(std::chrono::milliseconds grace) : state_(std::make_unique<State>(grace)) {}
Interrupts::~Interrupts() = default;

void Interrupts::await_input() {
  const std::lock_guard lock(state_->mutex);
  state_->input_was_live = state_->awaits_input = true;
}

void Interrupts::set_live_input(std::function<void()> stop) {
  const std::lock_guard lock(state_->mutex);
  state_->input_was_live = true;
  state_->awaits_input = false;
  state_->stop_input = std::move(stop);
  if (state_->was_told_to_stop && state_->stop_input) state_->stop_input();
}

void Interrupts::set_listener(std::function<bool(int)> listener) {
  const std::lock_guard lock(state_->mutex);
  state_->listener = std::move(listener);
}

void Interrupts::stop_input() {
  const std::lock_guard lock(state_->mutex);
  state_->was_told_to_stop = true;
  if (state_->stop_input) state_->stop_input();
}

bool Interrupts::has_stopped_input() const {
  const std::lock_guard lock(state_->mutex);
  return state_->was_told_to_stop || state_->stopping_signal != 0;
}

void Interrupts::set_temporary_file(const std::string& path) {
  const std::lock_guard lock(state_->mutex);
  state_->temporary_file = path;
}

int Interrupts::stopping_signal() const {
  const std::lock_guard lock(state_->mutex);
  return state_->stopping_signal;
}
}  // namespace pipex::pipeline
