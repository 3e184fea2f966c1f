#include "pipeline/views/script/script_fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text/lines.h"
#include "pipeline/views/script/instruction_bytes.h"

namespace pipex::pipeline {
namespace {
namespace sampled = formats::field;

struct NamedField {
  std::string_view name;
  ScriptField field;
  u64 needs = 0;                    // Any of these sample fields.
  std::string_view attribute = {};  // perf's name for them, if it refuses samples without.
};
constexpr std::array<NamedField, 32> kScriptFields{{
    {"comm", ScriptField::comm},
    {"pid", ScriptField::pid, sampled::kTid, "TID"},
    {"tid", ScriptField::tid, sampled::kTid, "TID"},
    {"cpu", ScriptField::cpu, sampled::kCpu, "CPU"},
    {"misc", ScriptField::misc},
    {"tod", ScriptField::time_of_day, sampled::kTime, "TIME"},
    {"time", ScriptField::time, sampled::kTime, "TIME"},
    {"period", ScriptField::period},
    {"event", ScriptField::event},
    {"trace", ScriptField::trace},
    {"addr", ScriptField::addr, sampled::kAddr, "ADDR"},
    {"data_src", ScriptField::data_source, sampled::kDataSource, "DATA_SRC"},
    {"weight", ScriptField::weight, sampled::kWeight | sampled::kWeightStruct, "WEIGHT"},
    {"ins_lat", ScriptField::instruction_latency, sampled::kWeightStruct, "WEIGHT_STRUCT"},
    {"cgroup", ScriptField::cgroup, sampled::kCgroup, "CGROUP"},
    {"ip", ScriptField::ip, sampled::kIp | sampled::kCallchain, "IP"},
    {"sym", ScriptField::symbol},
    {"symoff", ScriptField::symbol_offset},
    {"dso", ScriptField::dso},
    {"dsoff", ScriptField::dso_offset},
    {"srcline", ScriptField::source_line},
    {"srccode", ScriptField::source_code},
    {"iregs", ScriptField::interrupt_registers, sampled::kRegsIntr, "IREGS"},
    {"uregs", ScriptField::user_registers, sampled::kRegsUser, "UREGS"},
    {"brstack", ScriptField::branches, sampled::kBranchStack},
    {"brstacksym", ScriptField::branch_symbols, sampled::kBranchStack},
    {"brstackoff", ScriptField::branch_offsets, sampled::kBranchStack},
    {"insnlen", ScriptField::instruction_length},
    {"insn", ScriptField::instruction},
    {"phys_addr", ScriptField::physical_address, sampled::kPhysAddr, "PHYS_ADDR"},
    {"data_page_size", ScriptField::data_page_size, sampled::kDataPageSize, "DATA_PAGE_SIZE"},
    {"code_page_size", ScriptField::code_page_size, sampled::kCodePageSize, "CODE_PAGE_SIZE"},
}};

ScriptFieldSet default_fields(const EventType& type, bool hides_callchains) {
  using enum ScriptField;
  constexpr ScriptFieldSet kTask{comm, tid, cpu, time, event};
  constexpr ScriptFieldSet kPlace{ip, symbol, symbol_offset, dso};
  constexpr ScriptFieldSet kMemory{
      addr,           data_source,   weight, instruction_latency, physical_address,
      data_page_size, code_page_size};
  const u32 kind = type.attr.get(formats::Attr::kType);
  if (kind == formats::Attr::kTracepoint)
    return kTask.with(trace).with(type.unwound_layout.has(sampled::kCallchain) && !hides_callchains
                                      ? kPlace
                                      : ScriptFieldSet());
  return kTask.with(period).with(kPlace).with(kind == formats::Attr::kRaw ? kMemory
                                                                          : ScriptFieldSet());
}
}  // namespace

void check_sampled(const Recording& recording, std::string_view field_name) {
  const auto* field = std::ranges::find(kScriptFields, field_name, &NamedField::name);
  if (field == kScriptFields.end() || field->attribute.empty() || recording.events().empty() ||
      recording.samples_any(field->needs))
    return;
  // Tools match perf's wording: BOLT takes this error for "no memory profile", and goes on.
  throw std::runtime_error(
      fmt::format("Samples for '{}' event do not have {} attribute set. Cannot print '{}' field.{}",
                  recording.event_name(0), field->attribute, field->name,
                  field->field == ScriptField::cgroup ? " Record with --all-cgroups." : ""));
}

void check_wall_clock(const Recording& recording) {
  if (!recording.events().empty() && !recording.features().contains(formats::feature::kClockData))
    throw std::runtime_error(
        "the field 'tod' needs the recording's clock data; record with -k CLOCK_MONOTONIC");
}

void ScriptFields::apply(std::string_view list) {
  constexpr std::array<std::string_view, 6> kPrefixes{
      "hw:", "sw:", "trace:", "cache:", "raw:", "break:"};
  std::span<Choice> choices = by_type_;
  for (std::size_t type = 0; type < kPrefixes.size() && choices.size() > 1; ++type) {
    if (!list.starts_with(kPrefixes[type])) continue;
    list.remove_prefix(kPrefixes[type].size());
    choices = choices.subspan(type, 1);
  }
  Choice given;
  for (auto name : formats::split(list, ", ")) {
    const char sign = name[0];
    if (sign == '+' || sign == '-') name.remove_prefix(1);
    const auto* field = std::ranges::find(kScriptFields, name, &NamedField::name);
    if (field == kScriptFields.end())
      throw std::runtime_error(
          fmt::format("pipex has no field '{}'; it has {}", name, all_names()));
    if (sign == '+') given.added |= field->field;
    if (sign == '-') given.removed |= field->field;
    if (sign != '+' && sign != '-')
      given.listed = given.listed.value_or(ScriptFieldSet()).with(field->field);
  }
  const bool adjusts = !given.added.with(given.removed).empty();
  if (given.listed && adjusts)
    throw std::runtime_error("a list of fields cannot be mixed with +field or -field");
  for (Choice& choice : choices) {
    if (!adjusts) choice = {given.listed.value_or(ScriptFieldSet())};
    choice.added = choice.added.without(given.removed).with(given.added);
    choice.removed = choice.removed.without(given.added).with(given.removed);
  }
}

ScriptFieldSet ScriptFields::of(const EventType& event, bool hides_callchains) const {
  const u32 type = event.attr.get(formats::Attr::kType);
  const Choice& choice = by_type_[type < by_type_.size() ? type : 0];
  ScriptFieldSet fields = choice.applied_to(default_fields(event, hides_callchains));
  for (const NamedField& field : kScriptFields) {
    if (field.needs != 0 && !event.layout.has(field.needs)) fields = fields.without(field.field);
  }
  if (type != formats::Attr::kTracepoint) fields = fields.without(ScriptField::trace);
  return fields.has(ScriptField::dso_offset) ? fields.with(ScriptField::dso) : fields;
}

bool ScriptFields::names(ScriptFieldSet fields) const {
  return std::ranges::any_of(
      by_type_, [fields](const Choice& choice) { return choice.applied_to({}).has_any(fields); });
}

bool ScriptFields::may_show(ScriptFieldSet fields) const {
  return std::ranges::any_of(by_type_, [fields](const Choice& choice) {
    return choice.applied_to(fields).has_any(fields);
  });
}

void ScriptFields::check(const Recording& recording) const {
  for (const NamedField& field : kScriptFields) {
    if (names(field.field)) check_sampled(recording, field.name);
  }
  if (names(ScriptField::time_of_day)) check_wall_clock(recording);
  if (names(kInstructionFields) && !InstructionBytes::knows(recording.architecture()))
    throw std::runtime_error(fmt::format(
        "the fields insn and insnlen are for x86 and arm64, and this recording is of {}",
        recording.architecture()));
}

std::string ScriptFields::all_names() {
  return formats::comma_list(kScriptFields, &NamedField::name);
}
}  // namespace pipex::pipeline
