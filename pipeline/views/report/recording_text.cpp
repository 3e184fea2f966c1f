#include "pipeline/views/report/recording_text.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "pipeline/core/percent.h"
#include "pipeline/views/report/event_text.h"
#include "pipeline/views/report/machine_text.h"
#include "pipeline/views/script/time_text.h"

namespace pipex::pipeline {
namespace {
namespace feature = formats::feature;

using Lines = std::vector<std::string>;

Lines group_lines(const Recording& recording, Bytes body) {
  Lines lines;
  for (const auto& group : formats::decode_groups(body)) {
    std::string names;
    for (u32 i = 0; i < group.size; ++i)
      names += (i > 0 ? "," : "") + recording.event_name(group.leader + i);
    lines.push_back(
        fmt::format("group: {}{{{}}}", group.name == "{anon_group}" ? "" : group.name, names));
  }
  return lines;
}

Lines feature_lines(const Recording& recording, u32 number, Bytes body) {
  constexpr std::array kTextLabels{"",     "", "",        "hostname", "os release", "perf version",
                                   "arch", "", "cpudesc", "cpuid"};
  if (number < kTextLabels.size() && *kTextLabels[number] != '\0')
    return {fmt::format("{} : {}", kTextLabels[number], formats::decode_text_feature(body))};
  if (auto lines = machine_lines(recording, number, body)) return std::move(*lines);
  formats::FieldReader reader(body);
  std::string list;
  switch (number) {
    case feature::kCpuCount: {
      const auto available = reader.read<u32>("count");
      return {fmt::format("nrcpus online : {}", reader.read<u32>("count")),
              fmt::format("nrcpus avail : {}", available)};
    }
    case feature::kTotalMemory:
      return {fmt::format("total memory : {} kB", reader.read<u64>("size"))};
    case feature::kCommandLine:
      for (const auto& word : formats::decode_text_list(body)) list += word + ' ';
      return {"cmdline : " + list};
    case feature::kPmuMappings:
      for (auto left = reader.read<u32>("count"); left > 0; --left) {
        const auto type = reader.read<u32>("type");
        list += fmt::format("{}{} = {}", list.empty() ? "" : ", ", reader.sized_text("name"), type);
      }
      return {"pmu mappings: " + list};
    case feature::kSampleTime: {
      const auto first = reader.read<u64>("time");
      const auto last = reader.read<u64>("time");
      const auto in_seconds = [](u64 time) {
        return fmt::format("{}.{:06}", time / kSecond, time / 1000 % 1'000'000);
      };
      return {"time of first sample : " + in_seconds(first),
              "time of last sample : " + in_seconds(last),
              fmt::format("sample duration : {:10.3f} ms",
                          (static_cast<double>(last) - static_cast<double>(first)) / 1e6)};
    }
    case feature::kCompressed: {
      reader.take(8, "version and kind");
      const auto level = reader.read<u32>("level");
      return {fmt::format("compressed : Zstd, level = {}, ratio = {}", level,
                          reader.read<u32>("ratio"))};
    }
    case feature::kGroups:
      return group_lines(recording, body);
    case feature::kBranchStack:
      return {"contains samples with branch stack"};
    case feature::kAuxtrace:
      return {"contains AUX area data (e.g. instruction trace)"};
    case feature::kDirectory:
      return {fmt::format("directory data version : {}", reader.read<u64>("version"))};
    case feature::kEventDescriptions:
      return {};
    default:
      return {fmt::format("feature {} ({}) : {} bytes", number, formats::feature_name(number),
                          body.size())};
  }
}
}  // namespace

std::string describe_header(const Recording& recording, HeaderDetail detail) {
  Lines lines{"========"};
  // As in perf, it is the time of the file.
  if (const i64 time = recording.origin.modified_at_ns; time != 0)
    lines.push_back("captured on    : " + local_time_text(time / i64{kSecond}, "%a %b %e %T %Y"));
  if (const auto& header = recording.origin.file_header) {
    lines.insert(lines.end(),
                 {"header version : 1", fmt::format("data offset    : {}", header->data.offset),
                  fmt::format("data size      : {}", header->data.size),
                  fmt::format("feat offset    : {}", header->data.offset + header->data.size)});
  }
  for (const auto& [number, body] : recording.features()) {
    if (detail == HeaderDetail::usual && is_topology(number)) {
      lines.push_back(
          fmt::format("{} info available, use -I to display", formats::feature_name(number)));
      continue;
    }
    try {
      std::ranges::copy(feature_lines(recording, number, body), std::back_inserter(lines));
    } catch (const formats::DecodeError&) {
      lines.push_back(
          fmt::format("feature {} ({}) : cut short", number, formats::feature_name(number)));
    }
  }
  for (std::size_t index = 0; index < recording.events().size(); ++index)
    lines.push_back(event_header_line(recording, index));
  lines.emplace_back("========");
  std::string text;
  for (const auto& line : lines) text += fmt::format("# {}\n", formats::printable(line));
  return text + "#\n";
}

std::string describe_tally(const Recording& recording, EmptyEvents empty) {
  const Tally& tally = recording.tally;
  auto text =
      fmt::format("\nAggregated stats:\n{:>16} events: {:10}\n", "TOTAL", tally.total_records());
  for (std::size_t type = 0; type < tally.records.size(); ++type) {
    if (tally.records[type] == 0) continue;
    text += fmt::format("{:>16} events: {:10}  ({:4.1f}%)\n",
                        formats::record_name(static_cast<RecordType>(type)), tally.records[type],
                        percent_of(tally.records[type], tally.total_records()));
  }
  for (std::size_t index = 0; index < recording.events().size(); ++index) {
    const EventType& event = recording.events()[index];
    if (event.samples + event.lost_samples == 0 && empty == EmptyEvents::skipped) continue;
    text += formats::printable(recording.event_name(index)) + " stats:\n";
    if (event.samples > 0 || empty == EmptyEvents::shown)
      text += fmt::format("{:>16} events: {:10}\n", "SAMPLE", event.samples);
    if (event.lost_samples > 0)
      text += fmt::format("{:>16} events: {:10}\n", "LOST_SAMPLES", event.lost_samples);
  }
  return text;
}
}  // namespace pipex::pipeline
