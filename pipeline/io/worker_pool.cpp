#include "pipeline/io/worker_pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <thread>
#include <vector>

#include "pipeline/core/cgroup.h"
#include "pipeline/core/spinning.h"

namespace pipex::pipeline {

struct WorkerPool::Threads {
  explicit Threads(unsigned count) {
    while (workers.size() < count) workers.emplace_back([this] { work(); });
  }

  ~Threads() { is_ending = true; }

  void work() {
    do {
      while (spins_until_task()) try_to_run_task();
    } while (queue.run_one() > 0);
  }

  // One worker stays awake for the next task. More would waste the cores of a large machine.
  bool spins_until_task() {
    if (has_spinning_worker.exchange(true)) return false;
    const bool is_woken = spin_briefly_until([this] { return queued > 0 || is_ending; });
    has_spinning_worker = false;
    return is_woken && !is_ending;
  }

  // A thread that is just adding or taking the task may be waiting for this CPU.
  void try_to_run_task() {
    if (queue.poll_one() == 0) std::this_thread::yield();
  }

  boost::asio::io_context queue;
  std::atomic<unsigned> queued = 0, unfinished = 0;  // Counts of tasks.
  std::atomic<bool> has_spinning_worker = false, is_ending = false;
  std::vector<std::jthread> workers;
  // Last, since the workers end once it is gone.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> keeps_queue_open{
      queue.get_executor()};
};

WorkerPool::WorkerPool(unsigned jobs, u64 memory_limit)
    : jobs_(static_cast<unsigned>(
          std::clamp<u64>(std::min<u64>(jobs, memory_limit / (8 * kMiB)), 1, kMostJobs))) {}
WorkerPool::~WorkerPool() = default;

unsigned WorkerPool::default_jobs() {
  cpu_set_t allowed;
  const u64 cpus = ::sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                       ? static_cast<u64>(CPU_COUNT(&allowed))
                       : std::thread::hardware_concurrency();
  return static_cast<unsigned>(std::clamp<u64>(std::min(cpus, Cgroup().cpu_limit()), 1, kMostJobs));
}

unsigned WorkerPool::jobs() {
  if (jobs_ == 1) return 1;
  std::call_once(started_, [this] {
    try {
      threads_ = std::make_unique<Threads>(jobs_ - 1);
    } catch (const std::runtime_error&) {
      // The process may start no more threads, so the waiters do all the work.
    }
  });
  return threads_ ? jobs_ : 1;
}

std::size_t WorkerPool::parts_at_once(std::size_t per_job) {
  return jobs() == 1 ? 1 : per_job * jobs_ + 1;
}

bool WorkerPool::has_idle_worker() { return jobs() > 1 && threads_->unfinished < jobs_ - 1; }

void WorkerPool::help_until(const std::function<bool()>& is_over) {
  const auto has_work = [this] {
    return jobs() > 1 && threads_->queued > 0 && threads_->unfinished >= jobs_;
  };
  while (spin_briefly_until([&] { return is_over() || has_work(); }) && !is_over())
    threads_->try_to_run_task();
}

void WorkerPool::post(std::function<void()> work) {
  if (jobs() == 1) return;
  Threads& threads = *threads_;
  ++threads.unfinished;
  ++threads.queued;
  boost::asio::post(threads.queue, [&threads, work = std::move(work)] {
    --threads.queued;
    work();
    --threads.unfinished;
  });
}

struct Task::State {
  bool claim() { return !is_claimed.exchange(true); }
  void run_claimed() {
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
    done.set();
  }

  std::function<void()> work;
  std::exception_ptr error;
  std::atomic<bool> is_claimed = false;
  WaitableFlag done;
};

Task::Task(WorkerPool& pool, std::function<void()> work) : state_(std::make_shared<State>()) {
  state_->work = std::move(work);
  pool.post([state = state_] {
    if (state->claim()) state->run_claimed();
  });
}

Task& Task::operator=(Task&& other) noexcept {
  cancel_or_wait();
  state_ = std::move(other.state_);
  return *this;
}

void Task::help() {
  if (state_ && state_->claim()) state_->run_claimed();
}

bool Task::is_done() const { return !state_ || state_->done.is_set(); }

void Task::finish() {
  if (!state_) return;
  help();
  state_->done.wait();
  const std::exception_ptr error = state_->error;
  cancel_or_wait();
  if (error) std::rethrow_exception(error);
}

void Task::cancel_or_wait() {
  if (!state_) return;
  if (!state_->claim()) state_->done.wait();
  // The pool may keep the state alive after the task is gone, so destroy the captures now.
  state_->work = nullptr;
  state_->error = nullptr;
  state_.reset();
}

}  // namespace pipex::pipeline
