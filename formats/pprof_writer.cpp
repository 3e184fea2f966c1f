#include "formats/pprof_writer.h"

#include <protozero/pbf_writer.hpp>

#include "formats/pprof_fields.h"

namespace pipex::formats {
using protozero::pbf_writer;

void PprofWriter::flush_if_full() {
  if (pending_.size() < 64 * kKiB) return;
  gzip_.write(as_bytes(pending_));
  pending_.clear();
}

u64 PprofWriter::add_text(std::string_view text) {
  flush_if_full();
  pbf_writer(pending_).add_string(pprof::kStringTable, text.data(), text.size());
  return texts_++;
}

void PprofWriter::add_comment(std::string_view text) {
  const u64 index = add_text(text);
  pbf_writer(pending_).add_uint64(pprof::kComment, index);
}

void PprofWriter::add_value_type(u32 field, ValueType type) {
  pbf_writer profile(pending_);
  pbf_writer message(profile, field);
  message.add_uint64(1, type.type);
  message.add_uint64(2, type.unit);
}

void PprofWriter::add_sample_type(ValueType type) { add_value_type(pprof::kSampleType, type); }

void PprofWriter::add_sample(std::span<const u64> locations, std::span<const u64> values,
                             std::span<const Label> labels) {
  flush_if_full();
  pbf_writer profile(pending_);
  pbf_writer sample(profile, pprof::kSample);
  sample.add_packed_uint64(1, locations.begin(), locations.end());
  sample.add_packed_uint64(2, values.begin(), values.end());
  for (const Label& label : labels) {
    pbf_writer message(sample, 3);
    message.add_uint64(1, label.key);
    if (label.text != 0) message.add_uint64(2, label.text);
    if (label.number != 0) message.add_int64(3, label.number);
    if (label.unit != 0) message.add_uint64(4, label.unit);
  }
}

void PprofWriter::add_mapping(const Mapping& mapping) {
  pbf_writer profile(pending_);
  pbf_writer message(profile, pprof::kMapping);
  message.add_uint64(1, mapping.id);
  if (mapping.start != 0) message.add_uint64(2, mapping.start);
  message.add_uint64(3, mapping.end);
  if (mapping.file_offset != 0) message.add_uint64(4, mapping.file_offset);
  message.add_uint64(5, mapping.path);
  message.add_uint64(6, mapping.build_id);
  message.add_bool(7, true);  // It has function names, so readers need not look for the file.
  for (const u32 has_source_field : {8U, 9U, 10U})
    message.add_bool(has_source_field, mapping.has_lines);
}

void PprofWriter::add_location(u64 id, u64 mapping, u64 address, std::span<const Line> lines) {
  flush_if_full();
  pbf_writer profile(pending_);
  pbf_writer location(profile, pprof::kLocation);
  location.add_uint64(1, id);
  location.add_uint64(2, mapping);
  location.add_uint64(3, address);
  for (const Line& line : lines) {
    pbf_writer message(location, 4);
    message.add_uint64(1, line.function);
    message.add_uint64(2, line.number);
  }
}

void PprofWriter::add_function(u64 id, u64 name, u64 file, u64 start_line, u64 system_name) {
  flush_if_full();
  pbf_writer profile(pending_);
  pbf_writer function(profile, pprof::kFunction);
  function.add_uint64(1, id);
  function.add_uint64(2, name);
  if (system_name != 0) function.add_uint64(3, system_name);
  function.add_uint64(4, file);
  if (start_line != 0) function.add_uint64(5, start_line);
}

void PprofWriter::finish(ValueType period_type, u64 period, u64 start_ns, u64 duration_ns) {
  add_value_type(pprof::kPeriodType, period_type);
  pbf_writer profile(pending_);
  profile.add_uint64(pprof::kPeriod, period);
  profile.add_uint64(pprof::kTimeNanos, start_ns);
  profile.add_uint64(pprof::kDurationNanos, duration_ns);
  gzip_.write(as_bytes(pending_));
  gzip_.finish();
}
}  // namespace pipex::formats
