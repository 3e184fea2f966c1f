#include "stages/sample_printer.h"

#include <numeric>

#include "pipeline/symbols/location.h"

namespace pipex::stages {
namespace {

// About how much text a frame makes.
u64 text_bytes_of(const pipeline::Frame& frame) {
  constexpr u64 kBytesBesideNames = 32;
  return kBytesBesideNames * (1 + frame.location->source_count) + frame.location->name_bytes;
}

// By stack, about how much text a sample makes.
std::vector<u64> text_bytes_of_stacks(const pipeline::SampleBatch& batch) {
  constexpr u64 kBytesBesideFrames = 64;
  std::vector<u64> of_frames(batch.frames.size());
  std::ranges::transform(batch.frames, of_frames.begin(), text_bytes_of);
  std::vector<u64> of_callers(batch.callers.size());
  for (u32 number = 0; number < batch.callers.size(); ++number) {
    for (const u32 frame : batch.frames_of_callers(number)) of_callers[number] += of_frames[frame];
  }
  std::vector<u64> of_stacks;
  of_stacks.reserve(batch.stacks.size());
  for (const pipeline::SampleStack& stack : batch.stacks) {
    const auto branches = std::span(of_frames).subspan(stack.branches.first, stack.branches.count);
    of_stacks.push_back(kBytesBesideFrames + of_frames[stack.leaf] + of_callers[stack.callers] +
                        std::reduce(branches.begin(), branches.end()));
  }
  return of_stacks;
}

}  // namespace

SamplePrinter::SamplePrinter(const Parts& parts, Options options, pipeline::Output& output)
    : options_(std::move(options)),
      output_(output),
      format_(options_.make_format()),
      parts_(parts.services.workers, parts.services.budget, output) {
  if (!options_.event_file_prefix.empty())
    event_files_ = std::make_unique<pipeline::EventFiles>(options_.event_file_prefix,
                                                          parts.recording, parts.services.budget);
}

void SamplePrinter::prepare(pipeline::SampleBatch& batch) {
  if (!prints_in_parts()) return;
  constexpr u64 kPartBytes = pipeline::OrderedText::kPartBytes;
  const std::vector<u64> bytes_of_stacks = text_bytes_of_stacks(batch);
  batch.text_parts.clear();
  u64 bytes = kPartBytes;
  for (u32 at = 0; at < batch.samples.size(); ++at) {
    const u64 own = bytes_of_stacks[batch.samples[at].stack];
    if (bytes + own > kPartBytes) {
      batch.text_parts.push_back({.first = at});
      bytes = 0;
    }
    ++batch.text_parts.back().count;
    bytes += own;
  }
}

void SamplePrinter::process(pipeline::SampleBatch& batch) {
  print(batch);
  if (!batch.ending.ends_input) return;
  if (event_files_) output_.write(event_files_->finish());
  output_.drain();  // Or the stages' closing warnings would land inside the text.
}

void SamplePrinter::print(const pipeline::SampleBatch& batch) {
  ++batches_;
  if (options_.prints_records) {
    return batch.for_each_event(
        [&](const pipeline::Event& event, std::span<const pipeline::Sample> samples) {
          event.is_sample() ? print_here(batch, samples) : format_->write_record(event, output_);
        });
  }
  if (!prints_in_parts()) return print_here(batch, batch.samples);
  parts_.write(batch.text_parts.size(), [&](std::size_t part, pipeline::TextSink& text) {
    const auto format = workers_formats_.borrow(options_.make_format);
    format->start(batch, batches_);
    const auto [first, count] = batch.text_parts[part];
    const auto samples = std::span(batch.samples).subspan(first, count);
    for (const pipeline::Sample& sample : samples) prefetch_name(batch.leaf_of(sample));
    for (const pipeline::Sample& sample : samples) {
      if (sample.is_selected && format->prints(sample.event)) format->write(batch, sample, text);
    }
  });
}

void SamplePrinter::print_here(const pipeline::SampleBatch& batch,
                               std::span<const pipeline::Sample> samples) {
  format_->start(batch, batches_);
  for (const pipeline::Sample& sample : samples) {
    if (!sample.is_selected || !format_->prints(sample.event)) continue;
    if (event_files_) event_files_->begin_sample(sample.event);
    format_->write(batch, sample, event_files_ ? event_files_->output() : output_);
  }
}

void SamplePrinter::before_change(pipeline::Change change) {
  if (change.kind != pipeline::Change::Kind::header) return;
  format_->forget_events();
  workers_formats_.clear();
}

void SamplePrinter::on_pause() {
  if (event_files_) event_files_->flush();
  output_.flush();
}

}  // namespace pipex::stages
