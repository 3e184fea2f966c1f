#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "formats/bytes.h"

namespace pipex::pipeline {

// For a wait that is mostly over in less time than sleeping and being woken would take. It gives up
// after that long.
template <class IsOver>
void spin_briefly_until(IsOver is_over) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (!is_over() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

// For a mutex that is held for microseconds.
inline std::unique_lock<std::mutex> lock_after_spinning(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock) spin_briefly_until([&lock] { return lock.try_lock(); });
  if (!lock) lock.lock();
  return lock;
}

// The threads that work beside the one that reads. Work that no worker has begun is done by whoever
// waits for it, so with one job all runs in the caller, and nothing ever waits for a busy pool.
class WorkerPool {
 public:
  static constexpr unsigned kMostJobs = 256;

  // One job means no workers. The threads start when they are first needed. Each one's stack and
  // allocator cache are outside the budget, so a small memory limit allows few.
  explicit WorkerPool(unsigned jobs = 1, u64 memory_limit = ~u64{0});
  ~WorkerPool();

  // The CPUs that this process may use, by its affinity and its cgroup's quota.
  static unsigned default_jobs();
  // Zero with one job, and if the process may start no more threads.
  unsigned size();
  // Whether the caller is one of them.
  bool is_worker();

 private:
  friend class Task;
  struct Threads;
  void post(std::function<void()> work);

  unsigned jobs_;
  std::once_flag started_;
  std::unique_ptr<Threads> threads_;
};

// One piece of work. Destroying it calls the work off, or waits for it if it has begun, so the work
// may refer to anything that outlives the task.
class Task {
 public:
  Task() = default;
  Task(WorkerPool& pool, std::function<void()> work);
  Task(Task&&) noexcept = default;
  Task& operator=(Task&& other) noexcept;
  ~Task() { call_off(); }

  // Does the work here, unless a worker has begun it.
  void help();
  bool is_done() const;
  // Helps, waits, and rethrows what the work threw. Afterwards the task is empty.
  void finish();

 private:
  struct State;
  void call_off();

  std::shared_ptr<State> state_;
};

}  // namespace pipex::pipeline
