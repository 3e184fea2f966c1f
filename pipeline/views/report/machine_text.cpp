#include "pipeline/views/report/machine_text.h"

#include <fmt/ranges.h>

#include "pipeline/views/script/time_text.h"

namespace pipex::pipeline {

namespace {
using formats::FieldReader;
using MachineLines = std::vector<std::string>;

MachineLines cpu_lines(const Recording& recording) {
  const formats::CpuTopology topology = recording.cpu_topology();
  MachineLines lines;
  for (const auto& [label, lists] : {std::pair("sockets", &topology.sockets),
                                     {"dies", &topology.dies},
                                     {"threads", &topology.cores}}) {
    for (const std::string& list : *lists)
      lines.push_back(fmt::format("sibling {:<7} : {}", label, list));
  }
  for (std::size_t number = 0; number < topology.cpus.size(); ++number) {
    const auto [core, socket, die] = topology.cpus[number];
    lines.push_back(fmt::format("CPU {}: Core ID {}, {}Socket ID {}", number, core,
                                topology.dies.empty() ? "" : fmt::format("Die ID {}, ", die),
                                socket));
  }
  if (topology.cpus.empty())
    lines.emplace_back("Core ID and Socket ID information is not available");
  return lines;
}

MachineLines node_lines(FieldReader reader) {
  MachineLines lines;
  for (auto left = reader.read<u32>("count"); left > 0; --left) {
    const auto node = reader.read<u32>("node");
    const auto total = reader.read<u64>("memory");
    lines.push_back(fmt::format("node{} meminfo  : total = {} kB, free = {} kB", node, total,
                                reader.read<u64>("memory")));
    lines.push_back(fmt::format("node{} cpu list : {}", node, reader.sized_text("CPU list")));
  }
  return lines;
}

MachineLines cache_lines(FieldReader reader) {
  MachineLines lines{"CPU cache info:"};
  reader.read<u32>("version");
  for (auto left = reader.read<u32>("count"); left > 0; --left) {
    const auto level = reader.read<u32>("level");
    reader.take(12, "line size, sets and ways");
    const auto kind = reader.sized_text("kind");
    const auto size = reader.sized_text("size");
    lines.push_back(
        fmt::format(" L{} {:<15} {:>8} [{}]", level, kind, size, reader.sized_text("CPU list")));
  }
  return lines;
}

MachineLines memory_lines(FieldReader reader) {
  reader.read<u64>("version");
  const auto block_size = reader.read<u64>("block size");
  const auto nodes = reader.read<u64>("count");
  MachineLines lines{fmt::format("memory nodes (nr {}, block size {:#x}):", nodes, block_size)};
  for (u64 left = nodes; left > 0; --left) {
    const auto node = reader.read<u64>("node");
    reader.read<u64>("size");
    const auto blocks = reader.read<u64>("size");
    const formats::Words bits = reader.words(blocks / 64 + (blocks % 64 != 0 ? 1 : 0), "blocks");
    const auto has = [&](u64 block) {
      return block < blocks && ((bits[block / 64] >> (block % 64)) & 1) != 0;
    };
    std::vector<std::string> runs;
    u64 size = 0;
    for (u64 block = 0; block < blocks; ++block) {
      if (!has(block)) continue;
      const u64 first = block;
      while (has(block + 1)) ++block;
      size += (block + 1 - first) * block_size;
      runs.push_back(first == block ? std::to_string(first) : fmt::format("{}-{}", first, block));
    }
    std::size_t unit = 0;
    for (; size >= 2 * kKiB && unit < 3; ++unit) size /= kKiB;
    lines.push_back(
        fmt::format(" {:3} [{}{}]: {}", node, size, "BKMG"[unit], fmt::join(runs, ",")));
  }
  return lines;
}

MachineLines hybrid_lines(FieldReader reader) {
  MachineLines lines{"hybrid cpu system:"};
  for (auto left = reader.read<u32>("count"); left > 0; --left) {
    const auto name = reader.sized_text("name");
    lines.push_back(fmt::format("{} cpu list : {}", name, reader.sized_text("CPU list")));
  }
  return lines;
}

std::string read_capabilities(FieldReader& reader) {
  std::string list;
  for (auto left = reader.read<u32>("count"); left > 0; --left) {
    const auto name = reader.sized_text("name");
    list += fmt::format("{}{}={}", list.empty() ? "" : ", ", name, reader.sized_text("value"));
  }
  return "pmu capabilities: " + (list.empty() ? "not available" : list);
}

MachineLines pmu_lines(FieldReader reader) {
  MachineLines lines;
  for (auto left = reader.read<u32>("count"); left > 0; --left) {
    const std::string capabilities = read_capabilities(reader);
    lines.push_back(fmt::format("{} {}", reader.sized_text("name"), capabilities));
  }
  return lines;
}

MachineLines clock_lines(FieldReader reader) {
  constexpr std::array kClocks{
      "realtime", "monotonic", "", "", "monotonic_raw", "", "", "boottime", "", "", "", "tai"};
  reader.read<u32>("version");
  const auto clock = reader.read<u32>("clock");
  const auto wall = reader.read<u64>("time");
  const auto own = reader.read<u64>("time");
  const char* name =
      clock < kClocks.size() && *kClocks[clock] != '\0' ? kClocks[clock] : "(not found)";
  return {fmt::format("clockid: {} ({})", name, clock),
          fmt::format("reference time: {0}.{2:06} = {1}.{2:06} (TOD) = {3}.{4:09} ({5})",
                      local_time_text(static_cast<i64>(wall / kSecond), "%F %T"), wall / kSecond,
                      wall % kSecond / 1000, own / kSecond, own % kSecond, name)};
}
}  // namespace

bool is_topology(u32 feature) {
  namespace known = formats::feature;
  return feature == known::kCpuTopology || feature == known::kNumaTopology ||
         feature == known::kCache || feature == known::kMemoryTopology ||
         feature == known::kHybridTopology;
}

std::optional<MachineLines> machine_lines(const Recording& recording, u32 feature, Bytes body) {
  namespace known = formats::feature;
  FieldReader reader(body);
  switch (feature) {
    case known::kCpuTopology:
      return cpu_lines(recording);
    case known::kNumaTopology:
      return node_lines(reader);
    case known::kCache:
      return cache_lines(reader);
    case known::kMemoryTopology:
      return memory_lines(reader);
    case known::kHybridTopology:
      return hybrid_lines(reader);
    case known::kCpuCapabilities:
      return MachineLines{"cpu " + read_capabilities(reader)};
    case known::kPmuCapabilities:
      return pmu_lines(reader);
    case known::kClockResolution:
      return MachineLines{
          fmt::format("clockid frequency: {} MHz", reader.read<u64>("resolution") * 1000)};
    case known::kClockData:
      return clock_lines(reader);
    default:
      return std::nullopt;
  }
}

}  // namespace pipex::pipeline
