#pragma once

#include <stdexcept>
#include <stop_token>

#include "pipeline/core/memory_budget.h"
#include "pipeline/io/worker_pool.h"

namespace pipex::pipeline {

// A table that a worker reads before it is needed. It only saves time: whoever needs the table
// reads it in the usual way if there is no preload, or if that failed.
template <class Table>
class Preload {
 public:
  // Must touch nothing that another thread uses.
  using Read = std::function<Table(const std::stop_token&)>;

  // `under_way` is shared with the read until that ends, so its owner can count the reads.
  Preload(WorkerPool& workers, MemoryBudget& budget, u64 bytes, std::shared_ptr<void> under_way,
          Read read)
      : charge_(budget, Owner::dsos, bytes),
        task_(workers, [this, under_way = std::move(under_way), read = std::move(read)]() mutable {
          try {
            table_ = read(stop_.get_token());
          } catch (const std::runtime_error&) {
            // The usual way will meet the same error, and report it.
          }
          read = nullptr;  // It holds descriptors.
          under_way = nullptr;
        }) {}
  ~Preload() { stop_.request_stop(); }

  bool is_ready() const { return task_.is_done(); }
  // Waits for the table, or reads it here. Only the first call gives it.
  std::optional<Table> take() {
    task_.finish();
    charge_.set(0);
    std::optional<Table> table;
    table.swap(table_);
    return table;
  }

 private:
  std::optional<Table> table_;
  std::stop_source stop_;
  Charge charge_;
  Task task_;
};

}  // namespace pipex::pipeline
