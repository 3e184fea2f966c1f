#pragma once
#include "pipeline/core/messages.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
// Turns one whole record into an event: converts its byte order, finds the event type that owns it,
// and checks its fields, so that no later stage meets damage. Throws DecodeError.
class RecordDecoder {
 public:
  RecordDecoder(Recording& recording, Messages& messages)
      : recording_(recording), messages_(messages) {}

  // For a sample in the host's byte order, once the recording has an event type. Returns its owner.
  u16 check_sample(Bytes record, u64 offset) const {
    const u16 attr =
        recording_.events().size() == 1 ? 0 : owner_of_sample(record, offset, ByteOrder::host);
    recording_.events()[attr].layout.check(record, offset);
    return attr;
  }
  // Fills in the event where it will stay, which is faster than copying one there.
  void describe_sample(MutableBytes record, u16 attr, Event& event) {
    EventType& type = recording_.event(attr);
    ++type.samples;
    event.data = record.data();
    event.time = orderable(type.layout.time(record.data()));
    event.size = static_cast<u16>(record.size());
    event.misc = formats::load<u16>(&record[4]);
    if (type.is_off_cpu) [[unlikely]]
      describe_wait(record, type.layout, event);
    event.pid = type.layout.pid(record.data());
    event.tid = type.layout.tid(record.data());
    event.attr = attr;
    event.type = RecordType::sample;
  }

  // For any record, with its header already in the host's byte order.
  Event decode(MutableBytes record, u64 offset);
  static bool changes_header(RecordType type);
  // Adds to the recording what a record of the recorder's own says about it.
  void absorb(const Event& event, u64 offset);

 private:
  enum class ByteOrder : u8 { host, foreign };

  static u64 orderable(u64 time) { return time == ~u64{0} ? 0 : time; }
  void describe_wait(MutableBytes record, const formats::SampleLayout& layout, Event& event) const;
  u16 owner_of_sample(Bytes record, u64 offset, ByteOrder order) const;
  std::optional<u16> owner_of_trailer(Bytes record) const;
  std::size_t true_size(RecordType type, Bytes record) const;
  void decode_kernel_record(MutableBytes record, u64 offset, Event& event);
  void count_losses(const Event& event);
  void absorb_feature(Bytes record, u64 offset);

  Recording& recording_;
  Messages& messages_;
};

// Adds a feature, and says so if it has to be left out.
void add_feature_or_warn(Recording& recording, Messages& messages, u64 number, Buffer body,
                         u64 offset);
}  // namespace pipex::pipeline
