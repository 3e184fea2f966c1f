#include "pipeline/recording/record_splitter.h"

#include <fmt/core.h>

#include "formats/perf/byte_order.h"
#include "pipeline/recording/record_inflater.h"

namespace pipex::pipeline {
using formats::DecodeError;
using formats::kRecordHeaderSize;
using formats::load;

RecordSplitter::RecordSplitter(const Parts& parts)
    : parts_(parts), decoder_(parts_.recording, parts_.messages) {}

RecordSplitter::~RecordSplitter() = default;

void RecordSplitter::feed(const Piece& piece) {
  try {
    split(*piece.chunk, piece.bytes);
  } catch (const DecodeError&) {
    catch_up();
    hand_on();
    throw;
  }
  hand_on();
  joined_.reset();
}

void RecordSplitter::split(Chunk& chunk, MutableBytes rest) {
  if (!partial_.empty()) rest = extend_partial(rest);
  while (!rest.empty()) {
    if (payload_.remaining > 0) {
      rest = take_payload(chunk, rest);
      continue;
    }
    rest = take_samples(chunk, rest);
    const u64 offset = chunk.offset_of(rest.data());
    const std::size_t size = size_of_record(rest, offset);
    if (size > rest.size()) {
      partial_.assign(rest.begin(), rest.end());
      partial_offset_ = offset;
      return;
    }
    take_record(chunk, rest.first(size));
    rest = rest.subspan(size);
  }
}

// Prefetches the next records, which another core has just written. Large records are stack dumps:
// they all have the same size, and only their start and end are read for checking.
[[gnu::always_inline]] inline void RecordSplitter::prefetch_later_records(Bytes rest,
                                                                          std::size_t size) {
  constexpr std::size_t kDistance = 1536, kLargeRecord = 1024;
  if (size < kLargeRecord) {
    if (kDistance + size <= rest.size()) formats::prefetch_all(rest.subspan(kDistance, size));
  } else if (3 * size <= rest.size()) {
    formats::prefetch_all(rest.subspan(2 * size, 4 * formats::kCacheLine));
    formats::prefetch(&rest[3 * size - 1]);
  }
}

// The path of nearly all input: whole samples in the host's byte order.
MutableBytes RecordSplitter::take_samples(Chunk& chunk, MutableBytes rest) {
  if (parts_.recording.origin.is_foreign || parts_.recording.events().empty()) return rest;
  if (rest.size() >= kRecordHeaderSize &&
      load<u32>(rest.data()) == static_cast<u32>(RecordType::sample))
    catch_up();
  while (rest.size() >= kRecordHeaderSize &&
         load<u32>(rest.data()) == static_cast<u32>(RecordType::sample)) {
    const auto size = load<u16>(&rest[6]);
    if (size > rest.size() || size < kRecordHeaderSize) break;
    prefetch_later_records(rest, size);
    const u16 attr = decoder_.check_sample(rest.first(size), chunk.offset_of(rest.data()));
    decoder_.describe_sample(rest.first(size), attr, events_.emplace_back());
    events_.back().chunk = &chunk;
    ++parts_.recording.tally.records[static_cast<u8>(RecordType::sample)];
    rest = rest.subspan(size);
  }
  return rest;
}

// The size of the record, or kRecordHeaderSize while its header is incomplete.
std::size_t RecordSplitter::size_of_record(Bytes header, u64 offset) const {
  if (header.size() < kRecordHeaderSize) return kRecordHeaderSize;
  formats::FieldReader reader(header, offset, parts_.recording.origin.is_foreign);
  const auto type = reader.read<u32>("type");
  reader.read<u16>("misc");
  const auto size = reader.read<u16>("size");
  if (formats::as_text(header).starts_with("PERFILE2"))
    reader.fail("a second recording starts here; read each on its own");
  if (type > 0xffff)
    reader.fail(
        fmt::format("{:#x} is not a record type (did other output get into the stream?)", type));
  if (size < kRecordHeaderSize)
    reader.fail(fmt::format("a record has the impossible size {}", size));
  return size;
}

MutableBytes RecordSplitter::extend_partial(MutableBytes rest) {
  for (std::size_t size = 0;
       (size = size_of_record(partial_, partial_offset_)) > partial_.size();) {
    if (rest.empty()) return rest;
    const auto part = rest.first(std::min(size - partial_.size(), rest.size()));
    partial_.insert(partial_.end(), part.begin(), part.end());
    rest = rest.subspan(part.size());
  }
  joined_ = std::make_shared<Chunk>(parts_.budget, partial_.size());
  joined_->set_offset(partial_offset_);
  std::memcpy(joined_->bytes().data(), partial_.data(), partial_.size());
  partial_.clear();
  take_record(*joined_, joined_->bytes());
  return rest;
}

void RecordSplitter::take_record(Chunk& chunk, MutableBytes record) {
  const u64 offset = chunk.offset_of(record.data());
  if (parts_.recording.origin.is_foreign) formats::convert_record_header(record);
  const RecordType type = formats::record_type(load<u32>(record.data()));
  const bool is_compressed = type == RecordType::compressed || type == RecordType::compressed2;
  const bool may_wait = is_compressed || (inflater_ && type == RecordType::finished_round);
  if (!may_wait) catch_up();
  Event event = decoder_.decode(record, offset);
  event.chunk = &chunk;
  if (!may_wait) return take_plain_record(event, offset);
  hand_on();
  if (is_inflated_)
    throw DecodeError(offset, "a compressed record contains another compressed record");
  if (!inflater_) inflater_ = std::make_unique<Inflater>(*this);
  inflater_->add(event, offset);
}

void RecordSplitter::take_plain_record(const Event& event, u64 offset) {
  if (!formats::is_from_kernel(event.type)) {
    hand_on();  // What came before must not see the recording change.
    if (RecordDecoder::changes_header(event.type))
      parts_.next.before_change({Change::Kind::header});
    decoder_.absorb(event, offset);
  }
  ++parts_.recording.tally.records[static_cast<u8>(event.type)];
  if (inflater_) inflater_->note_plain_record();
  if (event.type == RecordType::auxtrace || event.type == RecordType::tracing_data)
    begin_payload(event, offset);
  events_.push_back(event);
  if (event.type == RecordType::finished_round) {
    hand_on();
    parts_.next.on_round();
  }
}

void RecordSplitter::begin_payload(const Event& event, u64 offset) {
  const bool is_tracing_data = event.type == RecordType::tracing_data;
  const u64 size = is_tracing_data ? load<u32>(event.data + 8) : load<u64>(event.data + 8);
  if (is_tracing_data) parts_.recording.check_header_size(size, offset);
  payload_ = {size, offset, is_tracing_data, {}};
}

MutableBytes RecordSplitter::take_payload(Chunk& chunk, MutableBytes rest) {
  const auto part =
      rest.first(std::min<u64>({payload_.remaining, rest.size(), formats::kMaxRecordSize}));
  payload_.remaining -= part.size();
  if (payload_.is_tracing_data) {
    payload_.collected.insert(payload_.collected.end(), part.begin(), part.end());
    if (payload_.remaining == 0) {
      parts_.next.before_change({Change::Kind::header});
      parts_.recording.add_feature(formats::feature::kTracingData, std::move(payload_.collected),
                                   payload_.record_offset);
    }
  } else {
    events_.push_back({.data = part.data(),
                       .chunk = &chunk,
                       .size = static_cast<u16>(part.size()),
                       .type = RecordType::payload});
  }
  return rest.subspan(part.size());
}

void RecordSplitter::hand_on() {
  if (events_.empty()) return;
  std::vector<Event> events;
  events.swap(events_);  // If a stage throws, none is sent twice.
  parts_.next.on_batch({events});
  events.clear();
  events_ = std::move(events);
}

void RecordSplitter::catch_up() const {
  if (inflater_) inflater_->catch_up();
}

void RecordSplitter::finish() const {
  catch_up();
  if (!partial_.empty())
    throw DecodeError(partial_offset_, "the input ends inside the record that starts here");
  if (payload_.remaining > 0) {
    throw DecodeError(
        payload_.record_offset,
        fmt::format("the input ends {} bytes short of this record's payload", payload_.remaining));
  }
  if (inflater_) inflater_->finish();
}
}  // namespace pipex::pipeline
