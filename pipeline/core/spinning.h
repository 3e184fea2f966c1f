#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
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

// A flag that one thread waits for another to set.
class WaitableFlag {
 public:
  bool is_set() const { return is_set_; }
  void clear() { is_set_ = false; }
  void set() {
    const std::lock_guard lock(mutex_);
    is_set_ = true;
    was_set_.notify_all();
  }
  void wait() {
    spin_briefly_until([this] { return is_set(); });
    sleep_until_set();
  }
  // For a thread that has been spinning already.
  void sleep_until_set() {
    std::unique_lock lock(mutex_);
    was_set_.wait(lock, [this] { return is_set(); });
  }

 private:
  std::atomic<bool> is_set_ = false;
  std::mutex mutex_;
  std::condition_variable was_set_;
};

// A mutex that spins briefly before it blocks, for locks that are often contended.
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
