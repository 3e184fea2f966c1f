#include "pipeline/samples/sample_batch.h"

#include <algorithm>

namespace pipex::pipeline {

formats::SampleTail tail_of(const Recording& recording, const Sample& sample) {
  if (sample.record == nullptr) return {};
  return recording.events()[sample.record_event].layout.tail(formats::record_at(sample.record));
}

formats::Words SampleBatch::keep(formats::Words chain) {
  const Bytes bytes = chain.bytes();
  if (room_.size() < bytes.size())
    room_ =
        chunks
            .emplace_back(std::make_shared<Chunk>(budget_, std::max<u64>(bytes.size(), 32 * kKiB)))
            ->bytes();
  const formats::Words copy(room_.data(), chain.size());
  std::ranges::copy(bytes, room_.begin());
  room_ = room_.subspan(bytes.size());
  return copy;
}

// The samples of one record stay together. Zero if there is only one record.
std::size_t SampleBatch::middle() const {
  const auto starts_record = [this](std::size_t at) {
    return samples[at].record == nullptr || samples[at].record != samples[at - 1].record;
  };
  for (std::size_t at = std::max<std::size_t>(samples.size() / 2, 1); at < samples.size(); ++at) {
    if (starts_record(at)) return at;
  }
  std::size_t at = samples.size() / 2;
  while (at > 0 && !starts_record(at)) --at;
  return at;
}

void SampleBatch::split_into(SampleBatch& later) {
  const auto first_later = samples.begin() + static_cast<std::ptrdiff_t>(middle());
  const auto first_later_event = std::ranges::find(events, first_later->record, &Event::data);
  later.samples.assign(first_later, samples.end());
  later.events.assign(first_later_event, events.end());
  later.threads = threads;
  later.chunks = chunks;
  later.ending = std::exchange(ending, {});
  samples.erase(first_later, samples.end());
  events.erase(first_later_event, events.end());
  forget_stacks();
}

void SampleBatch::forget_stacks() {
  stacks.clear();
  callers.clear();
  caller_frames.clear();
  frames.clear();
  frame_threads.clear();
  locations.reset();
}

void SampleBatch::clear() {
  forget_stacks();
  raw_samples.clear();
  counter_gains.clear();
  samples.clear();
  threads.clear();
  chunks.clear();
  events.clear();
  sort_keys.clear();
  waker_numbers.clear();
  wakers.clear();
  ending = {};
  room_ = {};
}

// The unused end of a vector was never touched, so it is not resident.
void SampleBatch::update_charge() {
  const u64 bytes = std::span(raw_samples).size_bytes() + std::span(counter_gains).size_bytes() +
                    std::span(samples).size_bytes() + std::span(threads).size_bytes() +
                    std::span(events).size_bytes() + std::span(stacks).size_bytes() +
                    std::span(callers).size_bytes() + std::span(caller_frames).size_bytes() +
                    frames.size() * (sizeof(Frame) + sizeof(u32));
  charge_.set(std::max(charge_.bytes(), bytes));
}

}  // namespace pipex::pipeline
