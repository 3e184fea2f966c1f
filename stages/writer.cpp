#include "stages/writer.h"

#include "formats/perf/record_compressor.h"
#include "pipeline/io/files.h"

namespace pipex::stages {
namespace feature = formats::feature;
using formats::FileHeader;
using formats::RecordCompressor;
using formats::RecordType;

namespace {
bool is_header_record(RecordType type) {
  return type == RecordType::attr || type == RecordType::feature ||
         type == RecordType::tracing_data;
}
}  // namespace

Writer::Writer(const Parts& parts, pipeline::Target& target, const Options& options)
    : parts_(parts),
      target_(target),
      output_(target.output()),
      compression_level_(options.compression_level),
      header_(parts.recording, parts.messages, output_, options.unwound),
      charge_(parts.budget, pipeline::Owner::output) {
  refuse_terminal(output_);
}

void Writer::refuse_terminal(pipeline::Output& output) {
  if (output.is_terminal())
    throw std::runtime_error(
        "perf data is not written to a terminal; pipe it to another command, or name a file with "
        "-o");
}

// Nothing is written until the input has proved to be perf data.
void Writer::begin_if_due() {
  const bool is_first = !std::exchange(has_begun_, true);
  if (target_.is_regular_file()) {
    if (is_first) start_of_records_ = header_.write_file_start();
    return;
  }
  if (is_first) output_.write(formats::Preamble().encode());
  header_.write_new_records();
}

void Writer::start_compressing() {
  is_compressing_ = true;
  if (!target_.is_regular_file())
    header_.write_feature_record(
        feature::kCompressed,
        formats::encode_compression_feature(compression_level_, RecordCompressor::kLargestBlock));
  const u64 memory =
      compression_level_ <= 3 ? 3 * kMiB : parts_.budget.quota(pipeline::quotas::kCompressor);
  charge_.add(memory);
  output_.set_filter([compressor = std::make_shared<RecordCompressor>(compression_level_, memory)](
                         Bytes records) { return compressor->compress(records); });
}

void Writer::on_batch(const pipeline::Batch& batch) {
  // A file starts with the attrs, so it waits for them all.
  if (target_.is_regular_file() &&
      std::ranges::all_of(batch.events, is_header_record, &pipeline::Event::type))
    return Stage::on_batch(batch);
  begin_if_due();
  for (const auto& event : batch.events) {
    if (compression_level_ != 0 && !is_compressing_ && formats::is_from_kernel(event.type))
        [[unlikely]]
      start_compressing();
    if (!event.is_sample()) {
      write_other(event);
      continue;
    }
    output_.write(event.bytes());
    if (event.time < pipeline::kFirstDummyTime) times_.cover({event.time, event.time});
  }
  Stage::on_batch(batch);
}

void Writer::write_other(const pipeline::Event& event) {
  if (is_header_record(event.type)) return;
  switch (event.type) {
    case RecordType::finished_round:
      return;
    case RecordType::build_id:
      if (!target_.is_regular_file()) break;
      build_ids_.insert(build_ids_.end(), event.bytes().begin(), event.bytes().end());
      return charge_.add(u64{2} * event.size);
    case RecordType::auxtrace:
      if (target_.is_regular_file()) trace_index_.push_back({output_.drain(), event.size});
      payload_left_ = formats::load<u64>(event.data + 8);
      break;
    case RecordType::payload:
      payload_left_ -= event.size;
      break;
    default:
      break;
  }
  output_.write(event.bytes());
}

void Writer::on_round() {
  begin_if_due();
  auto round = formats::begin_record(RecordType::finished_round);
  if (payload_left_ == 0) output_.write(formats::finish_record(round));
  Stage::on_round();
}

void Writer::on_pause() {
  output_.flush();
  Stage::on_pause();
}

void Writer::on_end() {
  if (const std::string& copy = parts_.recording.origin.kallsyms_copy;
      ::access(copy.c_str(), R_OK) == 0) {
    parts_.messages.warn("kcore_dir is not copied to the output; read the output with --kallsyms " +
                         copy);
  }
  begin_if_due();
  if (target_.is_regular_file()) finish_file();
  output_.drain();
  Stage::on_end();
}

bool Writer::keep_what_fits() {
  // No record is split between two buffers, but a trace's payload may be.
  for (std::vector<u64> sizes = output_.recover(); !sizes.empty(); sizes.pop_back()) {
    if (sizes.back() > end_of_records_ || sizes.back() <= start_of_records_) continue;
    std::erase_if(trace_index_, [&](const auto& trace) { return trace.offset >= sizes.back(); });
    payload_left_ = trace_index_.size();
    try {
      output_.rewind_to(sizes.back());
      finish_file();
      return true;
    } catch (const std::system_error&) {
      output_.recover();
    }
  }
  return false;
}

void Writer::finish_file() {
  output_.set_filter({});
  // A trace record whose payload was cut short is left out whole.
  if (payload_left_ > 0) {
    output_.rewind_to(trace_index_.back().offset);
    trace_index_.pop_back();
    payload_left_ = 0;
  }
  if (output_.drain() == start_of_records_)
    on_round();  // To perf, no records mean an unfinished file.

  end_of_records_ = output_.drain();
  std::map<u32, Buffer> features;
  if (!build_ids_.empty()) features[feature::kBuildId] = build_ids_;
  if (times_.last != 0)
    features[feature::kSampleTime] =
        formats::FieldWriter().put(times_.first).put(times_.last).take();
  if (is_compressing_)
    features[feature::kCompressed] =
        formats::encode_compression_feature(compression_level_, RecordCompressor::kLargestBlock);
  if (!trace_index_.empty()) {
    features[feature::kAuxtrace] = formats::FieldWriter()
                                       .put(u64{trace_index_.size()})
                                       .put_bytes(std::as_bytes(std::span(trace_index_)))
                                       .take();
  }
  const FileHeader header = header_.write_file_end(
      {start_of_records_, end_of_records_ - start_of_records_}, std::move(features));
  output_.drain();
  pipeline::write_at(target_.descriptor(), 0, header.encode());
}
}  // namespace pipex::stages
