#include "stages/record_encoder.h"

namespace pipex::stages {

void RecordEncoder::process(pipeline::SampleBatch& batch) {
  // The injector that follows uses DSOs, while workers may be naming the next batch.
  const auto lock = parts_.budget.lock_evictable();
  batch.for_each_event(
      [this](const pipeline::Event& event, std::span<const pipeline::Sample> samples) {
        event.is_sample() ? add(event, samples) : out_.pass(event);
        if (out_.is_full()) out_.send(*batcher_);
      });
  out_.send(*batcher_);
  if (batch.ending.ends_round) batcher_->Stage::on_round();
}

void RecordEncoder::add(const pipeline::Event& event, std::span<const pipeline::Sample> samples) {
  const bool is_kept = !drops_samples_ || std::ranges::any_of(samples, [](const auto& sample) {
    return sample.is_selected;
  });
  Bytes record = event.bytes();
  deltas_.for_each(
      event, [&](std::size_t place, u16, u64 gain, pipeline::CounterDeltas::Counter& counter) {
        if (!is_kept) counter.left_out += gain;
        if (record.data() == event.data) with_totals_.assign(record.begin(), record.end());
        record = with_totals_;
        formats::store(&with_totals_[place], counter.total - counter.left_out);
      });
  if (!is_kept) return;
  if (!samples.empty() && samples[0].is_unwound) {
    chain_.resize(samples[0].chain().size());
    std::ranges::copy(samples[0].chain().bytes(),
                      std::as_writable_bytes(std::span(chain_)).begin());
    parts_.recording.layout(event).replace_callchain(
        record, chain_, formats::SampleLayout::Dump::dropped, unwound_);
    out_.make(unwound_, event).unwound = true;
  } else if (record.data() != event.data) {
    out_.make(record, event);
  } else {
    out_.pass(event);
  }
}

}  // namespace pipex::stages
