#include "pipeline/views/report/columns.h"

#include <fmt/compile.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
std::string dso_text(const Profile& profile, const ProfileFrame& frame) {
  return std::string(profile.texts[profile.module_of(frame).name]);
}

std::string symbol_text(const Profile& profile, const ProfileFrame& frame) {
  constexpr std::string_view kLevels = "Hk.HguHH";  // By CpuMode.
  const char level = kLevels[static_cast<u8>(frame.mode)];
  if (frame.function != 0)
    return fmt::format(FMT_COMPILE("[{}] {}{}"), level, profile.texts[frame.function],
                       frame.is_inlined ? " (inlined)" : "");
  return fmt::format(FMT_COMPILE("[{}] {}{:016x}"), level, frame.offset == 0 ? "" : "0x",
                     frame.offset);
}

template <FrameId Label::*kFrame, auto kText>
std::string of_label(const KeySource& source) {
  return kText(source.profile, source.profile.frames[source.label.*kFrame]);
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
  return source.label.has_no_command != 0 ? "[unknown]"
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
std::string weight_text(const KeySource& source) { return std::to_string(source.label.weight); }
std::string cycles_text(const KeySource& source) {
  return source.label.cycles == 0 ? "-" : std::to_string(source.label.cycles);
}
std::string mispredict_text(const KeySource& source) {
  return source.label.prediction == '\0' ? "N/A" : std::string(1, source.label.prediction);
}

std::string source_file_text(const Profile& profile, const ProfileFrame& frame) {
  return frame.file == 0 ? "[unknown]" : std::string(base_name_of(profile.texts[frame.file]));
}

constexpr Column count_column(std::string_view name, std::string_view header,
                              u64 RowValues::*value) {
  return {.name = name, .header = header, .value = value};
}

constexpr Column share_column(std::string_view name, std::string_view header,
                              u64 RowValues::*value) {
  return {.name = name, .header = header, .value = value, .is_share = true};
}

constexpr Details kBranchFlags{Detail::branches, Detail::branch_flags};
constexpr std::array kColumns{
    Column{"pid", "    Pid:Command", thread_text, Detail::thread},
    Column{"comm", "Command", comm_text, Detail::comm},
    Column{"dso", "Shared Object", of_frame<dso_text>, {}, FramePart::module},
    Column{"symbol", "Symbol", of_frame<symbol_text>, {}, FramePart::function},
    Column{"cpu", "CPU", cpu_text, Detail::cpu},
    Column{"tid", "    Tid:Command", thread_text, Detail::thread},
    Column{"tgid", "   Tgid:Command", process_text, Detail::thread},
    Column{"srcline", "Source:Line", of_frame<source_line_text>, Detail::lines, FramePart::line},
    Column{"srcfile", "Source File", of_frame<source_file_text>, Detail::lines, FramePart::file},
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
};
}  // namespace

const Column* find_column(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kColumns, [name](const Column& column) { return column.name.starts_with(name); });
  return found == kColumns.end() ? nullptr : found;
}

std::string column_names() {
  std::string names;
  for (const Column& column : kColumns)
    names += fmt::format("{}{}", names.empty() ? "" : ", ", column.name);
  return names;
}

std::string source_line_text(const Profile& profile, const ProfileFrame& frame) {
  if (frame.file != 0)
    return fmt::format("{}:{}", base_name_of(profile.texts[frame.file]), frame.line);
  if (frame.function != 0) return fmt::format("{}+{}", profile.texts[frame.function], frame.line);
  return frame.module == 0 ? "??:0"
                           : fmt::format("{}[{:x}]", dso_text(profile, frame), frame.offset);
}
}  // namespace pipex::pipeline
