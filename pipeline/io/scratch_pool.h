#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

namespace pipex::pipeline {

// Lends each thread that is at work an object of its own, such as a cache. A thread gets the one
// that it had last if that is free, since it may still be in its CPU's cache.
template <class T>
class ScratchPool {
 public:
  // It goes back to the pool with the last copy of the pointer. `make` returns a new unique_ptr<T>.
  template <class Make>
  std::shared_ptr<T> borrow(Make make) {
    const std::lock_guard lock(mutex_);
    const auto rank = [](const Item& item) {
      return item.is_lent ? 0 : item.user == std::this_thread::get_id() ? 2 : 1;
    };
    auto item = std::ranges::max_element(items_, {}, rank);
    if (item == items_.end() || item->is_lent) item = items_.insert(items_.end(), Item{make()});
    item->is_lent = true;
    item->user = std::this_thread::get_id();
    return {item->object.get(), [this, item](T*) {
              const std::lock_guard returning(mutex_);
              item->is_lent = false;
            }};
  }

  // No object may be borrowed when this is called.
  void clear() { items_.clear(); }

 private:
  struct Item {
    std::unique_ptr<T> object;
    std::thread::id user = {};
    bool is_lent = false;
  };

  std::mutex mutex_;
  std::list<Item> items_;
};

}  // namespace pipex::pipeline
