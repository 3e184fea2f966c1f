#include "formats/perf/record_compressor.h"

#include "formats/perf/records.h"

namespace pipex::formats {
Bytes RecordCompressor::compress(Bytes records) {
  output_.clear();
  while (!records.empty()) {
    std::size_t size = std::min<u64>(payload_left_, records.size());
    payload_left_ -= size;
    if (size == 0) {
      while (size < records.size() && is_from_kernel(record_type(load<u32>(&records[size]))))
        size += load<u16>(&records[size + 6]);
      pack(records.first(size));
      records = records.subspan(size);
      if (records.empty()) break;
      size = load<u16>(&records[6]);
      const RecordType type = record_type(load<u32>(records.data()));
      if (type == RecordType::auxtrace) payload_left_ = load<u64>(&records[8]);
      if (type == RecordType::tracing_data) payload_left_ = load<u32>(&records[8]);
    }
    output_.insert(output_.end(), records.begin(),
                   records.begin() + static_cast<std::ptrdiff_t>(size));
    records = records.subspan(size);
  }
  return output_;
}

void RecordCompressor::pack(Bytes records) {
  // Each piece is flushed into one record, since perf fails on a record that inflates to nothing.
  // At this size that holds even for data that does not shrink.
  constexpr std::size_t kPieceSize = 63 * kKiB;
  for (; !records.empty(); records = records.subspan(std::min(records.size(), kPieceSize))) {
    encoder_.encode(records.first(std::min(records.size(), kPieceSize)), packed_);
    auto writer = begin_record(RecordType::compressed);
    const Buffer record = finish_record(writer.put_bytes(packed_));
    output_.insert(output_.end(), record.begin(), record.end());
  }
}
}  // namespace pipex::formats
