#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "formats/bytes.h"

namespace pipex::pipeline {

// Worker threads that run alongside the reading thread. A thread that waits for a task runs it
// itself if no worker has started it. So with one job everything runs in the caller, and nothing
// ever waits for a busy pool.
class WorkerPool {
 public:
  static constexpr unsigned kMostJobs = 256;

  // The caller counts as one job, since more busy threads than cores slow all of them down. The
  // workers start when they are first needed. Each one's stack and allocator cache are outside the
  // budget, so a small memory limit allows few.
  explicit WorkerPool(unsigned jobs = 1, u64 memory_limit = ~u64{0});
  ~WorkerPool();

  // The CPUs that this process may use, by its affinity and its cgroup's quota.
  static unsigned default_jobs();
  // The number of threads, including the caller. It is 1 if the workers could not be started.
  unsigned jobs();
  // How many parts to keep in flight, so that no thread idles until a result is consumed.
  std::size_t parts_at_once(std::size_t per_job = 2);
  // If no worker is idle, a waiting thread should run tasks itself.
  bool has_idle_worker();
  // Does tasks that no worker is free for. Returns early if there has been none for a short while.
  // The caller must hold no lock that a task may need.
  void help_until(const std::function<bool()>& is_over);

 private:
  friend class Task;
  struct Threads;
  void post(std::function<void()> work);

  unsigned jobs_;
  std::once_flag started_;
  std::unique_ptr<Threads> threads_;
};

// One piece of work. The destructor cancels it, or waits for it if it has started, so the work may
// refer to anything that outlives the task.
class Task {
 public:
  Task() = default;
  Task(WorkerPool& pool, std::function<void()> work);
  Task(Task&&) noexcept = default;
  Task& operator=(Task&& other) noexcept;
  ~Task() { cancel_or_wait(); }

  // Does the work here, unless a worker has begun it.
  void help();
  bool is_done() const;
  // Helps, waits, and rethrows what the work threw. Afterwards the task is empty.
  void finish();

 private:
  struct State;
  void cancel_or_wait();

  std::shared_ptr<State> state_;
};

}  // namespace pipex::pipeline
