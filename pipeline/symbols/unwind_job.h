#pragma once

#include "pipeline/core/chunk.h"
#include "pipeline/event.h"
#include "pipeline/io/worker_pool.h"
#include "pipeline/symbols/stack_walk.h"

namespace pipex::pipeline {

// A stretch of a stream whose stack dumps a worker unwinds, each in a snapshot of its maps.
class UnwindJob {
 public:
  // Where a walk starts.
  struct Dump {
    const formats::Abi* abi = nullptr;  // Null if there is nothing to unwind.
    formats::Registers registers;
    Bytes stack;
  };
  struct Item {
    std::optional<Event> event;  // Nothing for the end of a round.
    Dump dump = {};
    u32 space = 0;
    std::optional<StackEnding> ending = {};  // Set if a worker could walk the whole stack.
    u32 first_frame = 0, end_frame = 0;
  };

  UnwindJob(MemoryBudget& budget, u64 cache_bytes) : rules_(budget, cache_bytes) {}

  void add_round() { items_.emplace_back(); }
  void add(const Event& event);
  void add(const Event& sample, const Dump& dump, const AddressSpace& maps);
  u64 size_in_bytes() const { return bytes_ + items_.size() * sizeof(Item); }

  // Nothing may be added after this, until `clear`.
  void start(WorkerPool& workers, const UnwindRules& rules);
  Task& task() { return task_; }

  // For a job whose task has finished, or that was not started.
  const std::vector<Item>& items() const { return items_; }
  std::span<const u64> frames_of(const Item& item) const {
    return std::span(frames_).subspan(item.first_frame, item.end_frame - item.first_frame);
  }
  void clear();

 private:
  void walk_all();

  UnwindRules::View rules_;
  std::vector<Item> items_;
  std::vector<ChunkRef> chunks_;
  std::vector<AddressSpace> spaces_;
  std::vector<u64> frames_;
  u64 bytes_ = 0;
  Task task_;  // Last, so that it ends first.
};

}  // namespace pipex::pipeline
