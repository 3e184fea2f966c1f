#include "stages/sample_printer.h"

#include "pipeline/symbols/location.h"

namespace pipex::stages {
namespace {

// About how much text a frame makes.
u64 text_bytes_of(const pipeline::Frame& frame) {
  constexpr u64 kBytesBesideNames = 32;
  return kBytesBesideNames * (1 + frame.location->source_count) + frame.location->name_bytes;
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
  if (options_.depends_on_earlier_lines || event_files_) return print_here(batch, batch.samples);
  cut_into_parts(batch);
  parts_.write(part_starts_.size() - 1, [&](std::size_t part, pipeline::TextSink& text) {
    const auto format = workers_formats_.borrow(options_.make_format);
    format->start(batch, batches_);
    for (std::size_t at = part_starts_[part]; at < part_starts_[part + 1]; ++at) {
      const pipeline::Sample& sample = batch.samples[at];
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

void SamplePrinter::cut_into_parts(const pipeline::SampleBatch& batch) {
  constexpr u64 kBytesBesideFrames = 64, kPartBytes = pipeline::OrderedText::kPartBytes;
  bytes_of_callers_.assign(batch.callers.size(), 0);
  for (u32 number = 0; number < batch.callers.size(); ++number) {
    for (const u32 frame : batch.frames_of_callers(number))
      bytes_of_callers_[number] += text_bytes_of(batch.frames[frame]);
  }
  bytes_of_stacks_.clear();
  for (const pipeline::SampleStack& stack : batch.stacks) {
    u64 bytes = kBytesBesideFrames + text_bytes_of(batch.frames[stack.leaf]) +
                bytes_of_callers_[stack.callers];
    for (const pipeline::Frame& frame : batch.frames_in(stack.branches))
      bytes += text_bytes_of(frame);
    bytes_of_stacks_.push_back(bytes);
  }
  part_starts_.clear();
  u64 bytes = kPartBytes;
  for (std::size_t at = 0; at < batch.samples.size(); ++at) {
    const u64 own = bytes_of_stacks_[batch.samples[at].stack];
    bytes += own;
    if (bytes <= kPartBytes) continue;
    part_starts_.push_back(at);
    bytes = own;
  }
  part_starts_.push_back(batch.samples.size());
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
