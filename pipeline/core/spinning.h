#pragma once

#include <chrono>
#include <mutex>
#include <thread>

// A thread that sleeps leaves its CPU idle, and a virtual machine can take a millisecond or more to
// get an idle CPU back. Most waits between threads are shorter than that, so they spin first.
namespace pipex::pipeline {

// Returns false if it gave up. Other threads that want the CPU get it meanwhile.
template <class IsOver>
bool spin_briefly_until(IsOver is_over) {
  if (is_over()) return true;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
  while (std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
    if (is_over()) return true;
  }
  return false;
}

// For a mutex that threads often meet at. Wait on it with std::condition_variable_any.
template <class Mutex = std::mutex>
class SpinningMutex : public Mutex {
 public:
  void lock() {
    if (!spin_briefly_until([this] { return this->try_lock(); })) Mutex::lock();
  }
  void lock_shared() {
    if (!spin_briefly_until([this] { return this->try_lock_shared(); })) Mutex::lock_shared();
  }
};

}  // namespace pipex::pipeline
