#pragma once

#include <deque>
#include <exception>
#include <optional>

#include "pipeline/core/spinning.h"
#include "pipeline/io/worker_pool.h"

namespace pipex::pipeline {

// Produces items that must be made in sequence, such as the pieces of a zstd stream. A worker makes
// a few in advance; if none is ready, `take` makes one on the calling thread.
template <class Item>
class WorkAhead {
 public:
  // Never runs twice at once. It returns nothing if it has nothing for now.
  using Make = std::function<std::optional<Item>()>;

  // With no pool, nothing is made ahead.
  WorkAhead(WorkerPool* pool, std::size_t most_items, Make make)
      : pool_(pool != nullptr && pool->jobs() > 1 ? pool : nullptr),
        most_items_(most_items),
        make_(std::move(make)) {}
  WorkAhead(const WorkAhead&) = delete;
  WorkAhead& operator=(const WorkAhead&) = delete;
  ~WorkAhead() {
    const std::lock_guard lock(mutex_);
    most_items_ = 0;
  }

  // Says that there is more to make.
  void wake() {
    // Wait until the queue is half empty: waking a worker for each item would be mostly overhead.
    if (pool_ == nullptr || !task_.is_done() || ready_count() > most_items_ / 2) return;
    task_ = Task(*pool_, [this] { work(); });
  }

  // Nothing if `make` returns nothing. An exception from `make` is rethrown after the earlier
  // items.
  std::optional<Item> take() {
    std::unique_lock lock(mutex_);
    while (ready_.empty() && is_making_) {
      has_made_.clear();
      lock.unlock();
      has_made_.wait();
      lock.lock();
    }
    if (ready_.empty() && !error_) make_one(lock);
    if (ready_.empty()) {
      if (error_) std::rethrow_exception(error_);
      return std::nullopt;
    }
    std::optional<Item> item = std::move(ready_.front());
    ready_.pop_front();
    lock.unlock();
    wake();
    return item;
  }

 private:
  std::size_t ready_count() {
    const std::lock_guard lock(mutex_);
    return ready_.size();
  }

  void work() {
    std::unique_lock lock(mutex_);
    // Stop if `take` is making an item: its thread has nothing else to do, but this worker may.
    while (!is_making_ && ready_.size() < most_items_ && !error_ && make_one(lock)) {
    }
  }

  bool make_one(std::unique_lock<SpinningMutex<>>& lock) {
    is_making_ = true;
    lock.unlock();
    std::optional<Item> item;
    std::exception_ptr error;
    try {
      item = make_();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    is_making_ = false;
    error_ = std::move(error);
    if (item) ready_.push_back(std::move(*item));
    has_made_.set();
    return item.has_value();
  }

  WorkerPool* pool_;
  std::size_t most_items_;
  Make make_;
  SpinningMutex<> mutex_;
  WaitableFlag has_made_;
  std::deque<Item> ready_;
  std::exception_ptr error_;
  bool is_making_ = false;
  Task task_;  // Last, so that it ends first.
};

}  // namespace pipex::pipeline
