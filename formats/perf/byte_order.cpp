#include "formats/perf/byte_order.h"

#include <optional>

#include "formats/field_reader.h"

namespace pipex::formats {
namespace {
// A layout is a string of fields. '2', '4' and '8' are numbers of that many bytes, '.' is four
// bytes to leave, and 's' is sized text. "(...)" repeats as often as the last number says, "*"
// repeats the field after it to the end, and the data may end at a '?'.
void convert_fields(FieldReader& reader, std::string_view layout) {
  u64 last = 0;
  for (std::size_t at = 0; at < layout.size(); ++at) {
    switch (layout[at]) {
      case '2':
      case '4':
      case '8':
        last = reader.number(layout[at] - '0', "fields");
        break;
      case '.':
        reader.take(4, "fields");
        break;
      case 's':
        reader.sized_text("text");
        break;
      case '?':
        if (reader.remaining() == 0) return;
        break;
      case '*':
        while (reader.remaining() >= static_cast<std::size_t>(layout[at + 1] - '0')) {
          convert_fields(reader, layout.substr(at + 1, 1));
        }
        return;
      default: {
        const std::size_t first = at + 1;
        for (int depth = 1; depth > 0;) {
          ++at;
          if (layout[at] == '(') ++depth;
          if (layout[at] == ')') --depth;
        }
        for (u64 i = 0; i < last; ++i) convert_fields(reader, layout.substr(first, at - first));
      }
    }
  }
}

void convert_cpu_map(FieldReader& reader) {
  switch (reader.read<u16>("CPU map kind")) {
    case 0:
      convert_fields(reader, "2(2)");
      break;
    case 1:
      reader.read<u16>("CPU mask length");
      convert_fields(reader, reader.read<u16>("CPU mask width") == 4 ? "*4" : ".*8");
      break;
    default:
      reader.take(2, "CPU range");
      convert_fields(reader, "22");
  }
}

std::optional<std::string_view> feature_layout(u32 number) {
  switch (number) {
    case feature::kTracingData:  // States its own byte order.
    case feature::kBranchStack:
    case feature::kStat:
      return "";
    case feature::kHostname:
    case feature::kOsRelease:
    case feature::kVersion:
    case feature::kArch:
    case feature::kCpuDescription:
    case feature::kCpuId:
      return "s";
    case feature::kCpuCount:
    case feature::kCompressed:
      return "*4";
    case feature::kCommandLine:
      return "4(s)";  // The words.
    case feature::kNumaTopology:
      return "4(488s)";  // For each node: number, memory, free memory, CPUs.
    case feature::kPmuMappings:
      return "4(4s)";  // For each PMU: type, name.
    case feature::kGroups:
      return "4(s44)";  // For each group: name, leader, size.
    case feature::kCache:
      return "44(4444sss)";  // A version; for each cache: level, line, sets, ways, kind, size,
                             // CPUs.
    case feature::kCpuCapabilities:
    case feature::kHybridTopology:
      return "4(ss)";  // Pairs of a name and a value.
    case feature::kPmuCapabilities:
      return "4(4(ss)s)";  // For each PMU: such pairs, then its name.
    case feature::kClockData:
      return "4488";  // version, clock, wall time, time on that clock.
    case feature::kTotalMemory:
    case feature::kAuxtrace:
    case feature::kSampleTime:
    case feature::kMemoryTopology:
    case feature::kClockResolution:
    case feature::kDirectory:
      return "*8";
    default:
      return std::nullopt;
  }
}
}  // namespace

void convert_record_header(MutableBytes record) {
  auto reader = FieldReader::converting(record, 0);
  convert_fields(reader, "422");  // type, misc, size.
}

void convert_record_body(RecordType type, MutableBytes record, u64 offset) {
  auto reader = FieldReader::converting(record.subspan(kRecordHeaderSize), offset);
  // The 24 bytes of a build ID take the place of the device, inode and generation.
  constexpr std::string_view kMmapWithBuildId = "44888......44";
  const bool has_build_id =
      type == RecordType::mmap2 && (load<u16>(&record[4]) & misc::kMmapBuildId) != 0;
  convert_fields(reader, has_build_id ? kMmapWithBuildId : record_format(type).layout);
  if (type == RecordType::cpu_map) convert_cpu_map(reader);
  if (type == RecordType::event_update) {
    const auto kind = load<u64>(&record[8]);
    if (kind == event_update::kScale) reader.read<u64>("scale");
    if (kind == event_update::kCpus) convert_cpu_map(reader);
  }
}

bool convert_feature(u32 number, MutableBytes body, u64 offset) {
  const auto layout = feature_layout(number);
  if (!layout) return false;
  auto reader = FieldReader::converting(body, offset);
  convert_fields(reader, *layout);
  return true;
}
}  // namespace pipex::formats
