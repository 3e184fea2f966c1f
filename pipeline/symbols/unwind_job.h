#pragma once

#include "pipeline/core/chunk.h"
#include "pipeline/io/worker_pool.h"
#include "pipeline/symbols/stack_walk.h"

namespace pipex::pipeline {

// A stretch of a stream whose stack dumps a worker walks before their turn, each in a snapshot of
// the maps that its process had by then. A walk counts only if the code is the same in its turn.
class UnwindJob {
 public:
  struct Walked {
    StackEnding ending;
    std::span<const u64> frames;
  };

  UnwindJob(MemoryBudget& budget, u64 cache_bytes) : rules_(budget, cache_bytes) {}

  void add(const Event& event);
  void add_round() { round_ends_.push_back(events_.size()); }
  // For the event that was added last.
  void add_dump(const StackDump& dump, const AddressSpace& maps);
  u64 size_in_bytes() const {
    return pinned_bytes_ + events_.size() * sizeof(Event) +
           round_ends_.size() * sizeof(std::size_t);
  }

  // Nothing may be added after this, until `clear`.
  void start(WorkerPool& workers, const UnwindRules& rules);
  Task& task() { return task_; }

  // The rest is for a job whose task has finished, or that was not started.
  std::span<const Event> events() const { return events_; }
  std::span<const std::size_t> round_ends() const { return round_ends_; }  // In `events`.
  // Samples are asked for in their order. Nothing if the sample was not walked to its end, or not
  // with these maps and rules.
  std::optional<Walked> walk_of(const Event& sample, const AddressSpace& maps,
                                const UnwindRules& rules);
  void clear();

 private:
  struct Walk {
    const std::byte* record;
    StackDump dump;
    u32 space, first_frame = 0, end_frame = 0;
    std::optional<StackEnding> ending = {};
  };
  void walk_all();

  UnwindRules::View rules_;
  std::vector<Event> events_;
  std::vector<std::size_t> round_ends_;
  std::vector<ChunkRef> chunks_;
  std::vector<Walk> walks_;
  std::size_t next_walk_ = 0;
  std::vector<AddressSpace> spaces_;
  std::vector<u64> frames_;
  u64 pinned_bytes_ = 0;
  Task task_;  // Last, so that it ends first.
};

// How the stage that walks ahead tells the unwinder which job's events it is handing on.
struct CurrentUnwindJob {
  UnwindJob* job = nullptr;
};

}  // namespace pipex::pipeline
