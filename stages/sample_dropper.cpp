#include "stages/sample_dropper.h"

namespace pipex::stages {
void SampleDropper::on_batch(const pipeline::Batch& batch) {
  if (!batch.has_sample_records()) return Stage::on_batch(batch);
  auto sample = batch.samples.begin();
  for (const auto& event : batch.events) {
    bool is_kept = false;
    for (; sample != batch.samples.end() && sample->event == &event; ++sample)
      is_kept = is_kept || sample->selected;
    record_.clear();
    deltas_.for_each(
        event, [&](std::size_t place, u16, u64 gain, pipeline::CounterDeltas::Counter& counter) {
          if (!is_kept) counter.left_out += gain;
          if (record_.empty()) record_.assign(event.bytes().begin(), event.bytes().end());
          formats::store(&record_[place], counter.total - counter.left_out);
        });
    if (!is_kept) continue;
    if (record_.empty()) {
      out_.pass(event);
    } else {
      out_.make(record_, event);
    }
  }
  out_.send(*this);
}
}  // namespace pipex::stages
