#include "pipeline/io/worker_pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <thread>

#include "pipeline/core/cgroup.h"

namespace pipex::pipeline {

struct WorkerPool::Threads {
  explicit Threads(unsigned count) : pool(count) {}
  boost::asio::thread_pool pool;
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

unsigned WorkerPool::size() {
  if (jobs_ == 1) return 0;
  std::call_once(started_, [this] {
    try {
      threads_ = std::make_unique<Threads>(jobs_);
    } catch (const std::runtime_error&) {
      // The process may start no more threads, so the waiters do all the work.
    }
  });
  return threads_ ? jobs_ : 0;
}

bool WorkerPool::is_worker() {
  return size() > 0 && threads_->pool.get_executor().running_in_this_thread();
}

void WorkerPool::post(std::function<void()> work) {
  if (size() > 0) boost::asio::post(threads_->pool, std::move(work));
}

struct Task::State {
  enum class Phase : u8 { waiting, running, done };

  bool claim() {
    Phase expected = Phase::waiting;
    return phase.compare_exchange_strong(expected, Phase::running);
  }
  void run_claimed() {
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
    const std::lock_guard lock(mutex);
    phase = Phase::done;
    finished.notify_one();
  }
  void wait() {
    spin_briefly_until([this] { return phase == Phase::done; });
    std::unique_lock lock(mutex);
    finished.wait(lock, [this] { return phase == Phase::done; });
  }

  std::function<void()> work;
  std::exception_ptr error;
  std::atomic<Phase> phase = Phase::waiting;
  std::mutex mutex;
  std::condition_variable finished;
};

Task::Task(WorkerPool& pool, std::function<void()> work) : state_(std::make_shared<State>()) {
  state_->work = std::move(work);
  pool.post([state = state_] {
    if (state->claim()) state->run_claimed();
  });
}

Task& Task::operator=(Task&& other) noexcept {
  call_off();
  state_ = std::move(other.state_);
  return *this;
}

void Task::help() {
  if (state_ && state_->claim()) state_->run_claimed();
}

bool Task::is_done() const { return !state_ || state_->phase == State::Phase::done; }

void Task::finish() {
  if (!state_) return;
  help();
  state_->wait();
  const std::exception_ptr error = state_->error;
  call_off();
  if (error) std::rethrow_exception(error);
}

void Task::call_off() {
  if (!state_) return;
  if (!state_->claim()) state_->wait();
  // The pool may hold the state for longer, and what the work captured must not go with it.
  state_->work = nullptr;
  state_->error = nullptr;
  state_.reset();
}

}  // namespace pipex::pipeline
