#include "stages/sample_decoder.h"

#include "pipeline/core/append.h"

namespace pipex::stages {

void SampleDecoder::process(pipeline::SampleBatch& batch) {
  constexpr std::size_t kLookAhead = 16;  // About as long as a cache miss takes.
  const std::span<const pipeline::RawSample> raw_samples = batch.raw_samples;
  const std::span<const pipeline::EventType> events = recording_.events();
  batch.samples.reserve(raw_samples.size());
  for (std::size_t at = 0; at < raw_samples.size(); ++at) {
    if (at + kLookAhead < raw_samples.size()) {
      formats::prefetch(raw_samples[at + kLookAhead].record + 8);
      formats::prefetch(raw_samples[at + kLookAhead].record + 56);
    }
    const pipeline::RawSample& raw = raw_samples[at];
    const formats::SampleLayout& layout = events[raw.event].layout;
    pipeline::Sample& sample = pipeline::append_to(batch.samples);
    sample.time = raw.time;
    sample.period = layout.period(raw.record);
    sample.address = layout.ip(raw.record);
    sample.record = raw.record;
    sample.set_chain(layout.callchain(formats::record_at(raw.record)));
    sample.thread = raw.thread;
    sample.cpu = layout.cpu(raw.record);
    sample.event = sample.record_event = raw.event;
    sample.misc = raw.misc;
  }
  for (const pipeline::CounterGain& gain : batch.counter_gains) {
    batch.samples[gain.sample].event = gain.event;
    batch.samples[gain.sample].period = gain.period;
  }
}

}  // namespace pipex::stages
