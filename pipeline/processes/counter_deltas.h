#pragma once
#include "pipeline/processes/machine.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
// Samples with counter values (`:S`) carry running totals. This turns them into what each counter
// gained, which needs the samples in time order.
class CounterDeltas {
 public:
  struct Counter {
    u64 total = 0;
    // The sum of the deltas of dropped samples, which a filtering stage subtracts from later
    // totals.
    u64 left_out = 0;
  };

  // A thread's counters are freed some time after `host` has removed the thread.
  CounterDeltas(const Recording& recording, const Machine& host, MemoryBudget& budget)
      : recording_(recording), host_(host), charge_(budget, Owner::processes) {}

  // Calls visit(place in the record, event, gain, counter) for each value. Returns false if the
  // sample has no values that name their events.
  template <class Visit>
  bool for_each(const Event& sample, Visit visit) {
    const auto& layout = recording_.layout(sample);
    if (!layout.has(formats::field::kRead)) return false;
    const auto values = layout.tail(sample.bytes()).counters;
    if (values.id_index == 0) return false;
    if (counters_.size() >= next_sweep_) sweep();
    // Each thread inherits a counter of its own. For a whole CPU, that flag means nothing.
    const EventType& type = recording_.events()[sample.attr];
    const bool is_per_thread = type.attr.has(formats::Attr::Flag::inherit) && type.cpu_count == 0;
    const i64 owner = is_per_thread ? owner_of(sample.tid) : 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto event = recording_.event_of(values.id(i));
      if (!event) continue;
      Counter& counter = counters_[{values.id(i), owner}];
      // A total that falls is that of a new thread with an old TID, whose fork was not recorded.
      if (values.value(i) < counter.total) counter = {};
      const auto place = static_cast<std::size_t>(values.words.bytes().data() - sample.data) +
                         8 * i * values.stride;
      const u64 gain = values.value(i) - counter.total;
      counter.total = values.value(i);

      visit(place, *event, gain, counter);
    }
    return true;
  }

 private:
  // Negative for a thread that the host does not know, such as a guest's.
  i64 owner_of(i32 tid) const {
    const Thread* thread = host_.find_running_thread(tid);
    return thread != nullptr ? i64{thread->identity} : -i64{tid};
  }

  void sweep() {
    if (counters_.size() >= 2 * size_after_sweep_) {
      const auto known = host_.thread_identities();
      boost::unordered::erase_if(counters_, [&known](const auto& entry) {
        return entry.first.second != 0 && !known.contains(entry.first.second);
      });
      size_after_sweep_ = counters_.size();
    }
    next_sweep_ = counters_.size() + 1024;
    charge_.set(table_bytes(counters_) * 3 / 2);  // It is copied when it grows.
  }

  const Recording& recording_;
  const Machine& host_;
  Charge charge_;
  std::size_t next_sweep_ = 1024, size_after_sweep_ = 0;
  boost::unordered_flat_map<std::pair<u64, i64>, Counter> counters_;  // By ID and owner.
};
}  // namespace pipex::pipeline
