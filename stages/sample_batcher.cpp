#include "stages/sample_batcher.h"

#include "pipeline/core/append.h"
#include "pipeline/core/hash.h"

namespace pipex::stages {
namespace {

// What a small record counts for in the size of a batch, since decoding makes it larger.
constexpr u64 kLeastRecordBytes = 128;

}  // namespace

SampleBatcher::SampleBatcher(const Parts& parts, const Options& options,
                             pipeline::SampleChain& chain)
    : parts_(parts),
      options_(options),
      chain_(chain),
      uses_main_thread_(chain.uses_main_thread()),
      threads_(parts),
      deltas_(parts.recording, parts.tasks.host(), parts.budget),
      batch_(chain.new_batch()),
      most_bytes_(chain.batch_bytes()) {}

void SampleBatcher::on_batch(const pipeline::Batch& batch) {
  // Decoding adds little to a stack dump, so a batch has room for more bytes of those.
  const int size_shift = parts_.recording.has_stack_dumps() ? 1 : 0;
  for (const pipeline::Event& event : batch.events) {
    if (event.is_sample()) add_sample(event);
    if (event.is_sample() || uses_main_thread_) hold(event);
    // Other records count too, since the batch keeps the maps that they replace.
    bytes_ += std::max<u64>(event.size >> size_shift, kLeastRecordBytes);
    if (bytes_ >= most_bytes_) [[unlikely]]
      chain_.push(take_batch());
  }
  // What the batches hold must not make the budget evict DSOs, or refuse the run.
  if (options_.holds_no_records ||
      parts_.budget.available() < parts_.budget.quota(pipeline::quotas::kHeadroom))
    finish();
}

[[gnu::always_inline]] inline void SampleBatcher::hold(const pipeline::Event& event) {
  if (uses_main_thread_) batch_->events.push_back(event);
  const auto address = reinterpret_cast<std::uintptr_t>(event.chunk);
  const pipeline::Chunk*& held = held_chunks_[address * pipeline::kHashMultiplier >> 56];
  if (held == event.chunk) [[likely]]
    return;
  held = event.chunk;
  batch_->chunks.push_back(event.chunk->shared_from_this());
}

[[gnu::always_inline]] inline void SampleBatcher::add_sample(const pipeline::Event& event) {
  const auto recent = threads_.recent(event.pid, event.tid, event.mode());
  u32 thread = recent ? *recent : add_thread(event);
  // Unwinding replays the jitdump up to this sample's time, so symbolize earlier samples first.
  if (parts_.recording.has_stack_dumps() && batch_->threads[thread].has_jitdump) [[unlikely]] {
    finish();
    thread = add_thread(event);
  }
  pipeline::append_to(batch_->raw_samples) = {event.data, event.time, thread, event.attr,
                                              event.misc};
  if (parts_.recording.samples_any(formats::field::kRead) && options_.splits_counters) [[unlikely]]
    split_by_counter(event);
}

void SampleBatcher::split_by_counter(const pipeline::Event& event) {
  std::vector<pipeline::RawSample>& samples = batch_->raw_samples;
  const pipeline::RawSample sample = samples.back();
  samples.pop_back();
  const bool has_counters =
      deltas_.for_each(event, [&](std::size_t, u16 counter, u64 gain, const auto&) {
        bytes_ += sizeof(pipeline::Sample);
        if (gain == 0) return;
        batch_->counter_gains.push_back({static_cast<u32>(samples.size()), counter, gain});
        samples.push_back(sample);
      });
  if (!has_counters) samples.push_back(sample);
}

u32 SampleBatcher::add_thread(const pipeline::Event& event) {
  const formats::SampleId id = parts_.recording.sample_id(event);
  // A sample of an unknown thread adds that thread, which also changes the process.
  if (must_finish_before_change(id.pid) &&
      parts_.tasks.machine_of(event, event.mode()).find_thread(id.tid) == nullptr)
    finish();
  const u32 thread = threads_.add(*batch_, id, event.mode());
  for (const pipeline::JitSource* at = batch_->threads[thread].jit.get(); at != nullptr;
       at = at->parent.get())
    jit_pids_.insert(at->writer->pid);
  return thread;
}

pipeline::SampleChain::BatchPointer SampleBatcher::take_batch() {
  threads_.start_batch();
  held_chunks_ = {};
  bytes_ = 0;
  auto full = std::exchange(batch_, chain_.new_batch());
  // Growing would touch twice as many pages.
  batch_->raw_samples.reserve(full->raw_samples.size());
  return full;
}

void SampleBatcher::finish() {
  const pipeline::SampleBatch::Ending& ending = batch_->ending;
  const bool is_empty = batch_->raw_samples.empty() && batch_->events.empty() &&
                        batch_->threads.empty() && !ending.ends_input && !ending.window_end;
  chain_.finish(is_empty ? nullptr : take_batch());
  jit_pids_.clear();
}

void SampleBatcher::before_change(pipeline::Change change) {
  threads_.note_change();
  const bool is_of_tasks = change.kind == pipeline::Change::Kind::tasks;
  if (!is_of_tasks || must_finish_before_change(change.pid)) finish();
  for (const auto& stage : chain_.stages()) {
    if (!is_of_tasks) stage->before_change(change);
  }
  Stage::before_change(change);
}

void SampleBatcher::on_round() {
  if (!options_.passes_rounds) return;
  batch_->ending.ends_round = true;
  chain_.push(take_batch());
}

// A binary may be rewritten at any time, so a live stream's addresses are looked up soon.
void SampleBatcher::on_pause() {
  finish();
  for (const auto& stage : chain_.stages()) stage->on_pause();
  Stage::on_pause();
}

void SampleBatcher::on_window_end(const pipeline::Window& window) {
  batch_->ending.window_end = window.end;
  finish();
  for (const auto& stage : chain_.stages()) stage->on_window_end(window);
  Stage::on_window_end(window);
}

void SampleBatcher::on_end() {
  batch_->ending.ends_input = true;
  chain_.finish(std::move(batch_));
  chain_.free_spare_batches();
  for (const auto& stage : chain_.stages()) stage->on_end();
  Stage::on_end();
}

}  // namespace pipex::stages
