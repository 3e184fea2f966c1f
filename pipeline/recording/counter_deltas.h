#pragma once
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
// Samples with counter values (`:S`) carry running totals. This turns them into what each counter
// gained, which needs the samples in time order.
class CounterDeltas {
 public:
  struct Counter {
    u64 total = 0;
    // For a stage that drops samples, and must take their gains out of later totals.
    u64 left_out = 0;
  };

  explicit CounterDeltas(const Recording& recording) : recording_(recording) {}

  // Calls visit(place in the record, event, gain, counter) for each value. Returns false if the
  // sample has no values that name their events.
  template <class Visit>
  bool for_each(const Event& sample, Visit visit) {
    const auto& layout = recording_.layout(sample);
    if (!layout.has(formats::field::kRead)) return false;
    const auto values = layout.tail(sample.bytes()).counters;
    if (values.id_index == 0) return false;
    const bool is_per_thread =
        recording_.events()[sample.attr].attr.has(formats::Attr::Flag::inherit);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto event = recording_.event_of(values.id(i));
      if (!event) continue;
      Counter& counter = counters_[{values.id(i), is_per_thread ? layout.tid(sample.data) : 0}];
      // A total that falls is that of a new thread with an old tid.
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
  const Recording& recording_;
  boost::unordered_flat_map<std::pair<u64, i32>, Counter> counters_;
};
}  // namespace pipex::pipeline
