#include "pipeline/recording/header_writer.h"

#include <fmt/core.h>

namespace pipex::pipeline {
namespace feature = formats::feature;
using formats::Attr;

namespace {
constexpr std::size_t kLargestFeatureRecordBody = formats::kMaxRecordSize - 16;

// These describe how the input was laid out, not what it holds.
bool describes_layout(u32 number) {
  return number == feature::kAuxtrace || number == feature::kDirectory ||
         number == feature::kCompressed;
}

// Each event's IDs and then the attrs, for a place in a file. Points the header to them.
Buffer encode_attrs(const std::vector<formats::EventDescription>& events, u64 offset,
                    formats::FileHeader& header) {
  formats::FieldWriter ids;
  formats::FieldWriter attrs;
  for (const auto& event : events) {
    attrs.put_bytes(event.attr.bytes()).put(offset + ids.size()).put(u64{8 * event.ids.size()});
    ids.put_bytes(std::as_bytes(std::span(event.ids)));
  }
  header.attr_entry_size =
      (events.empty() ? Attr::kPortableSize : events[0].attr.bytes().size()) + 16;
  header.attrs = {offset + ids.size(), attrs.size()};
  return ids.put_bytes(attrs.bytes()).take();
}
}  // namespace

std::vector<formats::EventDescription> HeaderWriter::described_events() const {
  std::size_t size = 0;
  for (const auto& event : recording_.events())
    size =
        std::max(size, recording_.origin.file_header || position_ > 0 ? event.attr.needed_size()
                                                                      : event.attr.bytes().size());
  std::vector<formats::EventDescription> described;
  for (const auto& event : recording_.events()) {
    described.push_back({(unwound_ ? event.attr.unwound() : event.attr).resized(size),
                         recording_.event_name(described.size()), event.ids});
  }
  return described;
}

void HeaderWriter::write_new_records() {
  const auto& items = recording_.header_items();
  if (items_written_ == items.size()) return;
  const bool is_whole_header = items_written_ == 0 && recording_.origin.file_header;
  for (; items_written_ < items.size(); ++items_written_) {
    const auto item = items[items_written_];
    switch (item.kind) {
      case Recording::HeaderItem::Kind::event:
        write_attr_record(recording_.events()[item.index]);
        break;
      case Recording::HeaderItem::Kind::feature:
        pass_feature_on(item.index);
        break;
      case Recording::HeaderItem::Kind::end_of_features:
        write_feature_record(item.index, {});
        break;
    }
  }
  if (is_whole_header) write_feature_record(feature::kEndMarker, {});
}

void HeaderWriter::write_attr_record(const EventType& event) {
  if (formats::kRecordHeaderSize + event.attr.bytes().size() + 8 * event.ids.size() >
      formats::kMaxRecordSize) {
    throw std::runtime_error(fmt::format(
        "an event has {} IDs, more than the pipe format can carry; write a file with -o",
        event.ids.size()));
  }
  output_.write(
      formats::AttrRecord{unwound_ ? event.attr.unwound() : event.attr, event.ids}.encode());
}

void HeaderWriter::write_feature_record(u32 number, Bytes body) {
  auto writer = formats::begin_record(RecordType::feature);
  output_.write(formats::finish_record(writer.put(u64{number}).put_bytes(body)));
}

void HeaderWriter::pass_feature_on(u32 number) {
  if (number == feature::kEventDescriptions) return write_event_names();
  const Buffer& body = recording_.features().at(number);
  if (number == feature::kTracingData)
    return output_.write(formats::Tracepoints::encode_record(body));
  if (describes_layout(number) || (body.empty() && recording_.origin.file_header)) return;
  // perf steps over a feature that it does not know in a file, but stops at one in a pipe.
  if (body.size() > kLargestFeatureRecordBody ||
      (number >= feature::kEndMarker && recording_.origin.file_header)) {
    return messages_.warn_of_many(
        "large feature",
        fmt::format(
            "header feature {} ({}) does not fit the pipe format and is left out; -o FILE keeps it",
            number, formats::feature_name(number)));
  }
  write_feature_record(number, body);
}

void HeaderWriter::write_event_names() {
  const auto events = described_events();
  const Buffer body = formats::encode_event_descriptions(events);
  if (body.size() <= kLargestFeatureRecordBody)
    return write_feature_record(feature::kEventDescriptions, body);
  for (const auto& event : events) {
    if (event.ids.empty()) continue;
    auto writer = formats::begin_record(RecordType::event_update);
    output_.write(formats::finish_record(writer.put(formats::event_update::kName)
                                             .put(event.ids[0])
                                             .put_name(event.name.substr(0, 4096))));
  }
}

void HeaderWriter::put(Bytes bytes) {
  output_.write(bytes);
  position_ += bytes.size();
}

u64 HeaderWriter::write_file_start() {
  put(Buffer(formats::FileHeader::kSize));
  formats::FileHeader unused;
  first_attrs_ = encode_attrs(described_events(), position_, unused);
  put(first_attrs_);
  return position_;
}

formats::FileHeader HeaderWriter::write_file_end(formats::FileSection data,
                                                 std::map<u32, Buffer> own_features) {
  position_ = data.offset + data.size;
  auto events = described_events();
  for (auto& event : events) {
    if (event.attr.get(Attr::kType) != Attr::kTracepoint ||
        recording_.features().contains(feature::kTracingData))
      continue;
    event.attr.set(Attr::kType, Attr::kRaw);
    messages_.warn(
        "the tracepoint formats are missing, so tracepoints are written as raw events, which perf "
        "can open");
  }
  own_features[feature::kEventDescriptions] = formats::encode_event_descriptions(events);
  if (recording_.has_branch_stacks()) own_features[feature::kBranchStack] = {};
  std::map<u32, Bytes> features(own_features.begin(), own_features.end());
  for (const auto& [number, body] : recording_.features()) {
    if (!describes_layout(number)) features.emplace(number, body);
  }

  formats::FileHeader header;
  header.data = data;
  u64 body_offset = position_ + 16 * features.size();
  for (const auto& [number, body] : features) {
    header.features.set(number);
    put(formats::FieldWriter().put(body_offset).put(u64{body.size()}).bytes());
    body_offset += body.size();
  }
  for (const auto& [number, body] : features) put(body);

  // Events may have come or changed since the start.
  if (encode_attrs(events, formats::FileHeader::kSize, header) != first_attrs_)
    put(encode_attrs(events, position_, header));
  return header;
}
}  // namespace pipex::pipeline
