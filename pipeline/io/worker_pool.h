#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "formats/bytes.h"

namespace pipex::pipeline {

// The threads that work beside the one that reads. Work that no worker has begun is done by whoever
// waits for it, so with one job all runs in the caller, and nothing ever waits for a busy pool.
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
  // One, too, if the process may start no more threads.
  unsigned jobs();
  // How many parts of some work to have under way, so that no job waits for one to be taken.
  std::size_t parts_at_once(std::size_t per_job = 2);
  // If not, a thread that waits should rather take on work.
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
