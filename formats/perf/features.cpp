#include "formats/perf/features.h"

#include <array>

#include "formats/perf/byte_order.h"

namespace pipex::formats {
std::string_view feature_name(u32 number) {
  constexpr std::array kNames{
      "RESERVED",        "TRACING_DATA", "BUILD_ID",        "HOSTNAME",     "OSRELEASE",
      "VERSION",         "ARCH",         "NRCPUS",          "CPUDESC",      "CPUID",
      "TOTAL_MEM",       "CMDLINE",      "EVENT_DESC",      "CPU_TOPOLOGY", "NUMA_TOPOLOGY",
      "BRANCH_STACK",    "PMU_MAPPINGS", "GROUP_DESC",      "AUXTRACE",     "STAT",
      "CACHE",           "SAMPLE_TIME",  "MEM_TOPOLOGY",    "CLOCKID",      "DIR_FORMAT",
      "BPF_PROG_INFO",   "BPF_BTF",      "COMPRESSED",      "CPU_PMU_CAPS", "CLOCK_DATA",
      "HYBRID_TOPOLOGY", "PMU_CAPS",     "CPU_DOMAIN_INFO", "E_MACHINE",    "CLN_SIZE"};
  return number < kNames.size() ? kNames[number] : "unknown";
}

std::string decode_text_feature(Bytes body, u64 offset) {
  // Some recorders set the bit of a text feature and write nothing.
  return body.empty() ? "" : std::string(FieldReader(body, offset).sized_text("text"));
}

std::vector<std::string> decode_text_list(Bytes body, u64 offset) {
  return FieldReader(body, offset).sized_texts("text");
}

std::vector<EventDescription> decode_event_descriptions(Bytes body, u64 offset, bool foreign) {
  FieldReader reader(body, offset, foreign);
  const auto count = reader.read<u32>("event count");
  const auto attr_size = reader.read<u32>("attr size");
  if (count > limits::kEvents) reader.fail("more events are described than the limit of 16384");
  std::vector<EventDescription> events;
  for (u32 i = 0; i < count; ++i) {
    FieldReader attr_reader(reader.take(attr_size, "attr"), offset);
    auto& event = events.emplace_back();
    event.attr = Attr::decode(attr_reader, foreign);
    const auto id_count = reader.read<u32>("ID count");
    event.name = reader.sized_text("event name");
    for (u32 id = 0; id < id_count; ++id) event.ids.push_back(reader.read<u64>("IDs"));
  }
  return events;
}

Buffer encode_event_descriptions(const std::vector<EventDescription>& events) {
  FieldWriter writer;
  writer.put(static_cast<u32>(events.size()));
  writer.put(
      static_cast<u32>(events.empty() ? Attr::kPortableSize : events[0].attr.bytes().size()));
  for (const auto& event : events) {
    writer.put_bytes(event.attr.bytes()).put(static_cast<u32>(event.ids.size()));
    writer.put_sized_text(event.name).put_bytes(std::as_bytes(std::span(event.ids)));
  }
  return writer.take();
}

std::vector<GroupDescription> decode_groups(Bytes body, u64 offset) {
  FieldReader reader(body, offset);
  std::vector<GroupDescription> groups;
  const auto count = reader.read<u32>("group count");
  if (count > limits::kEvents) reader.fail("more groups are described than the limit of 16384");
  while (groups.size() < count) {
    groups.push_back({std::string(reader.sized_text("group name")),
                      reader.read<u32>("group leader"), reader.read<u32>("group size")});
  }
  return groups;
}

std::vector<Buffer> decode_build_id_table(MutableBytes body, u64 offset, bool foreign) {
  std::vector<Buffer> records;
  while (!body.empty()) {
    if (body.size() < kRecordHeaderSize)
      throw DecodeError(offset, "the build-id table is cut short");
    if (foreign) convert_record_header(body);
    const auto size = load<u16>(&body[6]);
    if (size < kRecordHeaderSize || size > body.size() || size > kMaxRecordSize - 8) {
      throw DecodeError(offset, "a build-id entry has an impossible size");
    }
    if (foreign) convert_record_body(RecordType::build_id, body.first(size), offset);
    records.push_back(BuildIdRecord::decode(body.first(size), offset).encode());
    body = body.subspan(size);
    offset += size;
  }
  return records;
}

Buffer encode_compression_feature(int level, u32 largest_block) {
  constexpr u32 kVersion = 0;
  constexpr u32 kZstd = 1;
  constexpr u32 kUnknownRatio = 0;
  return FieldWriter()
      .put(kVersion)
      .put(kZstd)
      .put(static_cast<u32>(level))
      .put(kUnknownRatio)
      .put(largest_block)
      .take();
}
}  // namespace pipex::formats
