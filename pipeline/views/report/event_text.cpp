#include "pipeline/views/report/event_text.h"

#include <fmt/ranges.h>

#include "formats/perf/trace_fields.h"
#include "formats/text/escape.h"
#include "formats/text/lines.h"

namespace pipex::pipeline {

namespace {
using formats::Attr;
using AttrFields = std::vector<std::pair<std::string_view, std::string>>;

// The kernel's names, by bit or by number, with blanks between them.
constexpr std::string_view kSampleFieldNames =
    "IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER "
    "STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "
    "DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT";
constexpr std::string_view kAttrFlagNames =
    "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap"
    " comm freq inherit_stat enable_on_exec task watermark precise_ip - mmap_data sample_id_all"
    " exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user mmap2 "
    "comm_exec use_clockid context_switch write_backward namespaces ksymbol bpf_event "
    "aux_output cgroup text_poke build_id inherit_thread remove_on_exec sigtrap defer_callchain"
    " defer_output";
constexpr std::string_view kReadFormatNames = "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST";
constexpr std::string_view kBranchTypeNames =
    "USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK "
    "IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS";
constexpr std::string_view kTypeNames =
    "PERF_TYPE_HARDWARE software tracepoint PERF_TYPE_HW_CACHE PERF_TYPE_RAW breakpoint";
constexpr std::string_view kHardwareNames =
    "CPU_CYCLES INSTRUCTIONS CACHE_REFERENCES CACHE_MISSES BRANCH_INSTRUCTIONS BRANCH_MISSES "
    "BUS_CYCLES STALLED_CYCLES_FRONTEND STALLED_CYCLES_BACKEND REF_CPU_CYCLES";
constexpr std::string_view kSoftwareNames =
    "CPU_CLOCK TASK_CLOCK PAGE_FAULTS CONTEXT_SWITCHES CPU_MIGRATIONS PAGE_FAULTS_MIN "
    "PAGE_FAULTS_MAJ ALIGNMENT_FAULTS EMULATION_FAULTS DUMMY BPF_OUTPUT CGROUP_SWITCHES";

std::string names_of_bits(u64 bits, std::string_view all_names) {
  const auto names = formats::split(all_names, " ");
  std::string text;
  for (std::size_t bit = 0; bit < names.size(); ++bit) {
    if (((bits >> bit) & 1) != 0) text += fmt::format("{}{}", text.empty() ? "" : "|", names[bit]);
  }
  return text;
}

// " (NAME)", or nothing for a number that has none.
std::string name_of_number(u64 number, std::string_view prefix, std::string_view all_names) {
  const auto names = formats::split(all_names, " ");
  return number < names.size() ? fmt::format(" ({}{})", prefix, names[number]) : "";
}

std::string name_of_config(const Recording& recording, const Attr& attr) {
  const u64 config = attr.get(Attr::kConfig);
  const u32 type = attr.get(Attr::kType);
  if (type == Attr::kHardware) return name_of_number(config, "PERF_COUNT_HW_", kHardwareNames);
  if (type == Attr::kSoftware) return name_of_number(config, "PERF_COUNT_SW_", kSoftwareNames);
  const std::string name = type == Attr::kTracepoint && recording.tracepoints() != nullptr
                               ? recording.tracepoints()->name(config)
                               : "";
  return name.empty() ? "" : " (" + name + ')';
}

// All that follow the config, and are not zero.
AttrFields later_fields(const Attr& attr) {
  AttrFields fields;
  const auto add_number = [&fields](std::string_view name, auto value) {
    if (value != 0) fields.emplace_back(name, std::to_string(value));
  };
  const auto add_hex = [&fields](std::string_view name, u64 value) {
    if (value != 0) fields.emplace_back(name, fmt::format("{:#x}", value));
  };
  const auto add_bits = [&fields](std::string_view name, u64 bits, std::string_view names) {
    if (bits != 0) fields.emplace_back(name, names_of_bits(bits, names));
  };
  fields.emplace_back("{ sample_period, sample_freq }", std::to_string(attr.get(Attr::kPeriod)));
  fields.emplace_back("sample_type", names_of_bits(attr.get(Attr::kSampleType), kSampleFieldNames));
  add_bits("read_format", attr.get(Attr::kReadFormat), kReadFormatNames);
  const auto flags = formats::split(kAttrFlagNames, " ");
  for (unsigned bit = 0; bit < flags.size(); ++bit) {
    if (flags[bit] != "-")
      add_number(flags[bit], attr.flag_bits(bit, flags[bit] == "precise_ip" ? 2 : 1));
  }
  add_number("{ wakeup_events, wakeup_watermark }", attr.get(Attr::kWakeup));
  add_number("bp_type", attr.get(Attr::kBreakpointType));
  add_hex("{ bp_addr, config1 }", attr.get(Attr::kConfig1));
  add_hex("{ bp_len, config2 }", attr.get(Attr::kConfig2));
  add_bits("branch_sample_type", attr.get(Attr::kBranchType), kBranchTypeNames);
  add_hex("sample_regs_user", attr.get(Attr::kUserRegisters));
  add_number("sample_stack_user", attr.get(Attr::kStackSize));
  add_number("clockid", attr.get(Attr::kClock));
  add_hex("sample_regs_intr", attr.get(Attr::kInterruptRegisters));
  add_number("aux_watermark", attr.get(Attr::kAuxWatermark));
  add_number("sample_max_stack", attr.get(Attr::kMostFrames));
  add_number("aux_sample_size", attr.get(Attr::kAuxSampleSize));
  return fields;
}

std::vector<std::string> details_of(const Recording& recording, const Attr& attr,
                                    const EventListOptions& options) {
  std::vector<std::string> details;
  const u64 config = attr.get(Attr::kConfig);
  if (options.shows_attr) {
    details = {fmt::format("type: {}{}", attr.get(Attr::kType),
                           name_of_number(attr.get(Attr::kType), "", kTypeNames)),
               fmt::format("size: {}", attr.recorded_size()),
               fmt::format("config: {}{:x}{}", config == 0 ? "" : "0x", config,
                           name_of_config(recording, attr))};
    for (const auto& [name, value] : later_fields(attr))
      details.push_back(fmt::format("{}: {}", name, value));
  } else if (options.shows_rate) {
    details.push_back(fmt::format("sample_{}={}",
                                  attr.has(Attr::Flag::frequency) ? "freq" : "period",
                                  attr.get(Attr::kPeriod)));
  }
  if (!options.shows_fields) return details;
  if (attr.get(Attr::kType) != Attr::kTracepoint) {
    details.emplace_back("(not a tracepoint)");
    return details;
  }
  std::vector<std::string> names;
  if (recording.tracepoints() != nullptr) {
    for (const auto& field : formats::TraceField::all_of(*recording.tracepoints(), config))
      names.push_back(field.name);
  }
  details.push_back(names.empty() ? "(no trace field)"
                                  : fmt::format("trace_fields: {}", fmt::join(names, ",")));
  return details;
}
}  // namespace

std::string event_header_line(const Recording& recording, std::size_t index) {
  const EventType& event = recording.events()[index];
  std::string line = fmt::format(
      "event : name = {}, , id = {{{}{} }}, type = {}, size = {}, config = {:#x}",
      recording.event_name(index), event.ids.empty() ? "" : " ", fmt::join(event.ids, ", "),
      event.attr.get(Attr::kType), event.attr.recorded_size(), event.attr.get(Attr::kConfig));
  for (const auto& [name, value] : later_fields(event.attr))
    line += fmt::format(", {} = {}", name, value);
  return line;
}

std::string describe_events(const Recording& recording, const EventListOptions& options) {
  const auto& events = recording.events();
  std::string text;
  for (std::size_t index = 0; index < events.size(); ++index) {
    std::string line = recording.event_name(index);
    const std::size_t leader = index;
    while (options.joins_groups && index + 1 < events.size() && events[index + 1].leader == leader)
      line += ',' + recording.event_name(++index);
    if (const std::string& group = events[leader].group_name; index > leader)
      line = fmt::format("{}{{{}}}", group == "anon group" ? "" : group, line);
    if (const auto details = details_of(recording, events[leader].attr, options); !details.empty())
      line += fmt::format(": {}", fmt::join(details, ", "));
    text += formats::printable(line) + '\n';
  }
  return text;
}

}  // namespace pipex::pipeline
