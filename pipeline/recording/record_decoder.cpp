#include "pipeline/recording/record_decoder.h"

#include <fmt/core.h>

#include "formats/perf/byte_order.h"

namespace pipex::pipeline {
using formats::DecodeError;
using formats::load;

namespace {
u64 load_id(const std::byte* at, bool foreign) {
  return foreign ? formats::byte_swapped(load<u64>(at)) : load<u64>(at);
}
}  // namespace

void add_feature_or_warn(Recording& recording, Messages& messages, u64 number, Buffer body,
                         u64 offset) {
  if (number >= formats::feature::kCount ||
      !recording.add_feature(static_cast<u32>(number), std::move(body), offset)) {
    messages.warn_of_many(
        "unknown feature",
        fmt::format("header feature {} is left out: its layout is not known", number));
  }
}

u16 RecordDecoder::owner_of_sample(Bytes record, u64 offset, ByteOrder order) const {
  const std::size_t at = recording_.events()[0].layout.id_offset_in_sample();
  if (at == 0 || recording_.events().size() == 1) return 0;
  if (record.size() < at + 8) throw DecodeError(offset, "record too short for its sample ID");
  const u64 id = load_id(&record[at], order == ByteOrder::foreign);
  const auto owner = recording_.event_of(id);
  if (!owner)
    throw DecodeError(offset, fmt::format("a sample has the ID {}, which no event has", id));
  return *owner;
}

// perf packs the PID and TID into one word, in an order that differs between direct and aggregated
// off-CPU samples, and between versions. If just one is a known non-main thread, it is the TID.
// Otherwise the lower number is taken as the PID, since a process is older than its threads.
void RecordDecoder::describe_wait(MutableBytes record, const formats::SampleLayout& layout,
                                  Event& event) const {
  event.misc = static_cast<u16>(CpuMode::user);  // The header's mode is not the waiting thread's.
  if (!layout.has_waits_in_raw_bytes()) return;
  const auto rank = [this](i32 id) { return std::pair(recording_.is_non_main_thread(id), id); };
  const i32 first = layout.pid(record.data());
  const i32 second = layout.tid(record.data());
  if (rank(second) < rank(first)) layout.set_task(record, second, first);
}

std::optional<u16> RecordDecoder::owner_of_trailer(Bytes record) const {
  const std::size_t back = recording_.events()[0].layout.id_offset_from_end();
  if (back == 0 || recording_.events().size() == 1) return 0;
  if (record.size() < formats::kRecordHeaderSize + back) return std::nullopt;
  return recording_.event_of(load_id(&record[record.size() - back], recording_.origin.is_foreign));
}

std::size_t RecordDecoder::true_size(RecordType type, Bytes record) const {
  const std::size_t payload_end =
      recording_.origin.is_foreign ? 0 : formats::end_of_payload(type, record);
  if (payload_end == 0) return record.size();
  for (const std::size_t trailer_size : recording_.trailer_sizes()) {
    const std::size_t size = payload_end + trailer_size;
    const auto owner = size <= record.size() ? owner_of_trailer(record.first(size)) : std::nullopt;
    if (owner && recording_.events()[*owner].layout.trailer_size() == trailer_size) return size;
  }
  return record.size();
}

Event RecordDecoder::decode(MutableBytes record, u64 offset) {
  Event event{.data = record.data(),
              .size = static_cast<u16>(record.size()),
              .misc = load<u16>(&record[4]),
              .type = formats::record_type(load<u32>(record.data()))};
  const bool foreign = recording_.origin.is_foreign;
  if (!formats::is_from_kernel(event.type)) {
    if (foreign) formats::convert_record_body(event.type, record, offset);
    formats::check_record(event.type, record, offset);
  } else if (recording_.events().empty()) {
    throw DecodeError(offset, fmt::format("a {} record comes before any event is described",
                                          formats::record_name(event.type)));
  } else if (event.is_sample()) {
    if (foreign)
      recording_.event(owner_of_sample(record, offset, ByteOrder::foreign))
          .layout.convert(record, offset);
    describe_sample(record, check_sample(record, offset), event);
  } else {
    decode_kernel_record(record, offset, event);
  }
  return event;
}

void RecordDecoder::decode_kernel_record(MutableBytes record, u64 offset, Event& event) {
  record = record.first(true_size(event.type, record));
  event.attr = owner_of_trailer(record).value_or(0);
  const auto& layout = recording_.layout(event);
  if (record.size() < formats::kRecordHeaderSize + layout.trailer_size())
    throw DecodeError(offset, "record too short for its sample ID");
  const MutableBytes body = record.first(record.size() - layout.trailer_size());
  if (recording_.origin.is_foreign) {
    formats::convert_record_body(event.type, body, offset);
    layout.convert_trailer(record);
  }
  // Old versions of perf made up records with no trailer, whose last field then seems to be one.
  formats::check_record(event.type, record, offset);
  event.time = orderable(layout.trailer(record).time);
  count_losses(event);
  if (recording_.has_off_cpu_event() &&
      (event.type == RecordType::comm || event.type == RecordType::fork))
    recording_.note_thread(load<i32>(&record[8]),
                           load<i32>(&record[event.type == RecordType::fork ? 16 : 12]));
  if (event.type == RecordType::cgroup && body.size() > 16)
    recording_.name_cgroup(load<u64>(&body[8]), formats::text_until_nul(Bytes(body).subspan(16)));
}

void RecordDecoder::count_losses(const Event& event) {
  auto& tally = recording_.tally;
  if (event.is_map() && (event.misc & formats::misc::kMapsTimedOut) != 0) ++tally.cut_map_lists;
  if (event.type == RecordType::lost) tally.lost_in_buffers += load<u64>(event.data + 16);
  if (event.type != RecordType::lost_samples || (event.misc & formats::misc::kDroppedByFilter) != 0)
    return;
  recording_.event(event.attr).lost_samples += load<u64>(event.data + 8);
  (event.time == 0 ? tally.lost_in_totals : tally.lost_in_hardware) += load<u64>(event.data + 8);
}

bool RecordDecoder::changes_header(RecordType type) {
  using enum RecordType;
  return type == attr || type == feature || type == id_index || type == time_conv ||
         type == event_update;
}

void RecordDecoder::absorb(const Event& event, u64 offset) {
  switch (event.type) {
    case RecordType::attr:
      recording_.add_event(
          formats::AttrRecord::decode(event.bytes(), offset, recording_.origin.is_foreign), offset);
      break;
    case RecordType::feature:
      absorb_feature(event.bytes(), offset);
      break;
    case RecordType::id_index:
      recording_.index_ids(event.bytes(), offset);
      break;
    case RecordType::time_conv:
      recording_.time_conversion = formats::TimeConversion::decode(event.bytes());
      break;
    case RecordType::event_update:
      if (load<u64>(event.data + 8) == formats::event_update::kName) {
        recording_.rename_event(load<u64>(event.data + 16),
                                formats::text_until_nul(event.bytes().subspan(24)));
      }
      break;
    default:
      break;
  }
}

void RecordDecoder::absorb_feature(Bytes record, u64 offset) {
  const auto number = load<u64>(&record[8]);
  const Bytes body = record.subspan(16);
  // The end marker's number is one past the writer's last feature, so it varies. Only its empty
  // body identifies it.
  const bool is_flag =
      number == formats::feature::kBranchStack || number == formats::feature::kStat;
  if (body.empty() && !is_flag) {
    if (number < formats::feature::kCount) recording_.end_features(static_cast<u32>(number));
    return;
  }
  add_feature_or_warn(recording_, messages_, number, {body.begin(), body.end()}, offset + 16);
}
}  // namespace pipex::pipeline
