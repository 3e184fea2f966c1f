#include "pipeline/tables/columns.h"

#include <fmt/compile.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/core/waker.h"
#include "pipeline/io/files.h"
#include "pipeline/profile/files/pprof_events.h"
#include "pipeline/profile/sample_labels.h"

namespace pipex::pipeline {
namespace {
std::string dso_text(const Profile& profile, FrameId id) {
  return std::string(profile.texts[profile.module_of(profile.frames[id]).name]);
}

std::string symbol_text(const Profile& profile, FrameId id) {
  const ProfileFrame frame = profile.frames[id];
  constexpr std::string_view kLevels = "Hk.HguHH";  // By CpuMode.
  const char level = kLevels[static_cast<u8>(frame.mode)];
  if (frame.function != 0)
    return fmt::format(FMT_COMPILE("[{}] {}{}"), level, profile.texts[frame.function],
                       frame.is_inlined ? " (inlined)" : "");
  return fmt::format(FMT_COMPILE("[{}] {}{:016x}"), level, frame.offset == 0 ? "" : "0x",
                     frame.offset);
}

std::string symbol_offset_text(const Profile& profile, FrameId id) {
  std::string symbol = symbol_text(profile, id);
  if (profile.frames[id].function == 0) return symbol;
  return fmt::format("{}+{:#x}", symbol, profile.extent_of(id).offset);
}

std::string symbol_size_text(const Profile& profile, FrameId id) {
  const u32 size = profile.frames[id].function == 0 ? 0 : profile.extent_of(id).size;
  return size == 0 ? "unknown" : std::to_string(size);
}

template <FrameId Label::*kFrame, auto kText>
std::string of_label(const KeySource& source) {
  return kText(source.profile, source.label.*kFrame);
}

template <auto kText>
std::string of_frame(const KeySource& source) {
  return kText(source.profile, source.frame);
}

// A thread is one row, under the last name that it had.
std::string task_text(const KeySource& source, i32 id) {
  const auto named = source.last_comms.find(id);
  return fmt::format(
      "{:7}:{}", id,
      source.profile.texts[named != source.last_comms.end() ? named->second : source.label.comm]);
}

std::string thread_text(const KeySource& source) { return task_text(source, source.label.tid); }
std::string process_text(const KeySource& source) { return task_text(source, source.label.pid); }
std::string comm_text(const KeySource& source) {
  return source.label.has_no_command != 0 && source.label.comm == 0
             ? "[unknown]"
             : std::string(source.profile.texts[source.label.comm]);
}
std::string input_text(const KeySource& source) {
  return std::string(source.profile.texts[source.label.input]);
}
std::string state_text(const KeySource& source) {
  return source.label.state == ThreadState::unknown ? "N/A"
                                                    : std::string(name_of(source.label.state));
}
std::string cpu_text(const KeySource& source) {
  return source.label.cpu < 0 ? "-001" : fmt::format("{:03}", source.label.cpu);
}
std::string trace_text(const KeySource& source) {
  return source.label.trace == 0 ? "N/A" : std::string(source.profile.texts[source.label.trace]);
}
std::string parallelism_text(const KeySource& source) {
  return fmt::format("{:11}", source.label.parallelism);
}
std::string waker_text(const KeySource& source) {
  return std::string(Waker::function_in(source.profile.texts[source.label.waker]));
}
std::string weight_text(const KeySource& source) { return std::to_string(source.label.weight); }
std::string cycles_text(const KeySource& source) {
  return source.label.cycles == 0 ? "-" : std::to_string(source.label.cycles);
}
std::string mispredict_text(const KeySource& source) {
  return source.label.prediction == '\0' ? "N/A" : std::string(1, source.label.prediction);
}

std::string srcfile_text(const KeySource& source) {
  const ProfileFrame frame = source.profile.frames[source.frame];
  if (frame.file == 0) return "[unknown]";
  return std::string(source_file_of(source.profile, frame, source.column.frame_parts));
}
std::string srcline_text(const KeySource& source) {
  return source_line_text(source.profile, source.profile.frames[source.frame],
                          source.column.frame_parts);
}

// The labels that pipex writes, and keeps in fields of their own.
std::string own_field(const KeySource& source, std::string_view key) {
  const Label& label = source.label;
  if (key == pprof_label::kComm) return std::string(source.profile.texts[label.comm]);
  if (key == pprof_label::kState) return std::string(name_of(label.state));
  const i32 id = key == pprof_label::kPid ? label.pid : key == pprof_label::kTid ? label.tid : 0;
  return id != 0 ? std::to_string(id) : "";
}

std::string sample_key_text(const KeySource& source) {
  if (source.label.keys == 0) return std::string(Profile::kPruned);
  std::string_view rest = source.profile.texts[source.label.keys];
  for (u8 skipped = 0; skipped < source.column.sample_key; ++skipped)
    rest.remove_prefix(rest.find('\0') + 1);
  return std::string(rest.substr(0, rest.find('\0')));
}
constexpr Column sample_key_column(std::string_view name, std::string_view header) {
  return {name, header, sample_key_text, Detail::sample_keys};
}

constexpr Column count_column(std::string_view name, std::string_view header,
                              u64 RowValues::*value) {
  return {.name = name, .header = header, .value = value};
}

constexpr Column share_column(std::string_view name, std::string_view header, u64 RowValues::*value,
                              Details details = {}) {
  return {.name = name, .header = header, .details = details, .value = value, .is_share = true};
}

constexpr Details kBranchFlags{Detail::branches, Detail::branch_flags};
constexpr std::array kColumns{
    Column{"pid", "    Pid:Command", thread_text, Detail::thread},
    Column{"comm", "Command", comm_text, Detail::comm},
    Column{"dso", "Shared Object", of_frame<dso_text>, {}, FramePart::module},
    Column{"symbol", "Symbol", of_frame<symbol_text>, {}, FramePart::function},
    Column{"cpu", "CPU", cpu_text, Detail::cpu},
    Column{"tid", "    Tid:Command", thread_text, Detail::thread},
    Column{"tgid", "   Tgid:Command", process_text, {Detail::thread, Detail::process}},
    Column{"srcline", "Source:Line", srcline_text, Detail::lines, FramePart::line},
    Column{"srcfile", "Source File", srcfile_text, Detail::lines, FramePart::file},
    Column{"trace", "Trace output", trace_text, Detail::trace},
    Column{"local_weight", "Local Weight", weight_text, Detail::weight},
    Column{"weight", "Weight", weight_text, Detail::weight},
    Column{"dso_from", "Source Shared Object", of_label<&Label::branch_source, dso_text>,
           Detail::branches},
    Column{"dso_to", "Target Shared Object", of_label<&Label::branch_target, dso_text>,
           Detail::branches},
    Column{"symbol_from", "Source Symbol", of_label<&Label::branch_source, symbol_text>,
           Detail::branches},
    Column{"symbol_to", "Target Symbol", of_label<&Label::branch_target, symbol_text>,
           Detail::branches},
    Column{"mispredict", "Branch Mispredicted", mispredict_text, kBranchFlags},
    Column{"cycles", "Basic Block Cycles", cycles_text, kBranchFlags},
    Column{"symbol_daddr", "Data Symbol", of_label<&Label::data, symbol_text>,
           Detail::data_address},
    Column{"dso_daddr", "Data Object", of_label<&Label::data, dso_text>, Detail::data_address},
    share_column("overhead", "Overhead", &RowValues::self),
    share_column("overhead_sys", "sys", &RowValues::kernel),
    share_column("overhead_us", "usr", &RowValues::user),
    share_column("overhead_children", "Children", &RowValues::children),
    count_column("sample", "Samples", &RowValues::samples),
    count_column("period", "Period", &RowValues::self),
    Column{"input", "Input", input_text, Detail::input},
    Column{"state", "State", state_text},
    Column{"symoff",
           "Symbol Offset",
           of_frame<symbol_offset_text>,
           {Detail::addresses, Detail::symbol_extents},
           {FramePart::function, FramePart::address}},
    Column{"symbol_size", "Symbol size", of_frame<symbol_size_text>, Detail::symbol_extents,
           FramePart::size},
    sample_key_column("parent", "Parent symbol"),
    sample_key_column("time", "Time"),
    sample_key_column("cgroup", "Cgroup"),
    sample_key_column("socket", "Socket"),
    sample_key_column("mem", "Memory access"),
    sample_key_column("snoop", "Snoop"),
    sample_key_column("tlb", "TLB access"),
    sample_key_column("locked", "Locked"),
    sample_key_column("blocked", "Blocked"),
    sample_key_column("local_ins_lat", "Local INSTR Latency"),
    sample_key_column("local_p_stage_cyc", "Local Pipeline Stage Cycle"),
    share_column("latency", "Latency", &RowValues::other, Detail::parallelism),
    share_column("latency_children", "Children", &RowValues::children),
    Column{"parallelism", "Parallelism", parallelism_text, Detail::parallelism},
    Column{"waker", "Waker", waker_text, Detail::wakers},
};
constexpr std::array kColumnsOfLatency{
    share_column("latency", "Latency", &RowValues::self),
    share_column("overhead", "Overhead", &RowValues::other, Detail::parallelism)};
}  // namespace

FrameParts frame_parts_of(const std::vector<const Column*>& columns) {
  FrameParts parts;
  for (const Column* column : columns) parts |= column->frame_parts;
  return parts;
}

const Column* find_column(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kColumns, [name](const Column& column) { return column.name.starts_with(name); });
  return found == kColumns.end() ? nullptr : found;
}

const Column* for_latency(const Column* column) {
  if (column->is_key()) return column;
  const auto* found = std::ranges::find(kColumnsOfLatency, column->name, &Column::name);
  return found != kColumnsOfLatency.end() ? found : column;
}

std::string column_names() { return formats::comma_list(kColumns, &Column::name); }

Column with_directories(Column column) {
  if (column.frame_parts.has_any({FramePart::file, FramePart::line}))
    column.frame_parts |= FramePart::directory;
  return column;
}

Column raw_trace_column() { return sample_key_column("trace", "Trace output"); }

Column data_symbol_with_offsets() {
  Column column = *find_column("symbol_daddr");
  column.details |= {Detail::addresses, Detail::symbol_extents};
  column.text = of_label<&Label::data, symbol_offset_text>;
  return column;
}

PlainCell plain_cell(const Column& key, const KeySource& source) {
  constexpr std::size_t kModeMark = 4;  // "[k] "
  std::string text = key.text(source);
  const auto is_among = [&key](std::initializer_list<std::string_view> names) {
    return !key.is_trace_field && contains(names, key.name);
  };
  if (is_among({"symbol", "symoff", "symbol_from", "symbol_to", "symbol_daddr"}))
    return {text.substr(kModeMark)};
  if (is_among({"pid", "tid", "tgid"}))
    return {std::to_string(key.name == "tgid" ? source.label.pid : source.label.tid), true};
  if (is_among({"parallelism"})) return {std::to_string(source.label.parallelism), true};
  if (is_among({"time"})) return {text, text != Profile::kPruned};
  if (!key.is_trace_field && !is_among({"cpu", "socket", "weight", "local_weight", "cycles",
                                        "symbol_size", "local_ins_lat", "local_p_stage_cyc"}))
    return {text};
  const auto number = formats::parse_number<i64>(text);
  if (key.is_trace_field ? text == "N/A" : number ? *number < 0 : text != Profile::kPruned)
    return {.text = "", .is_missing = true};
  return number ? PlainCell{std::to_string(*number), true} : PlainCell{text};
}

std::string_view source_file_of(const Profile& profile, const ProfileFrame& frame,
                                FrameParts parts) {
  const std::string_view path = profile.texts[frame.file];
  return parts.has(FramePart::directory) ? path : base_name_of(path);
}

std::string source_line_text(const Profile& profile, const ProfileFrame& frame, FrameParts parts) {
  if (frame.file != 0)
    return fmt::format("{}:{}", source_file_of(profile, frame, parts), frame.line);
  if (frame.function != 0) {
    const auto offset = frame.function_offset();
    return std::string(profile.texts[frame.function]) + (offset ? fmt::format("+{}", *offset) : "");
  }
  if (frame.module == 0) return "??:0";
  return fmt::format("{}[{:x}]", profile.texts[profile.module_of(frame).name], frame.offset);
}

Column label_column(std::string_view name) {
  const auto text = [](const KeySource& source) {
    const std::string_view encoded = source.profile.texts[source.label.sample_labels];
    if (encoded == Profile::kPruned) return std::string(encoded);
    const std::string_view key = source.column.name.substr(kLabelKeyPrefix.size());
    std::string values;
    for (const SampleLabel& label : decode_labels(encoded)) {
      if (label.key == key) values += (values.empty() ? "" : ",") + label.value;
    }
    if (values.empty()) values = own_field(source, key);
    return values.empty() ? "[none]" : values;
  };
  return {name, name, text, {Detail::sample_labels, Detail::thread}};
}
}  // namespace pipex::pipeline
