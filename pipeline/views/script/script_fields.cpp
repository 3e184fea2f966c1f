#include "pipeline/views/script/script_fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text/lines.h"

namespace pipex::pipeline {
namespace {
namespace sampled = formats::field;

struct NamedField {
  std::string_view name;
  ScriptField field;
  u64 needs = 0;  // Any of these sample fields.
};
constexpr std::array<NamedField, 27> kScriptFields{{
    {"comm", ScriptField::comm},
    {"pid", ScriptField::pid, sampled::kTid},
    {"tid", ScriptField::tid, sampled::kTid},
    {"cpu", ScriptField::cpu, sampled::kCpu},
    {"misc", ScriptField::misc},
    {"time", ScriptField::time, sampled::kTime},
    {"period", ScriptField::period},
    {"event", ScriptField::event},
    {"trace", ScriptField::trace},
    {"addr", ScriptField::addr, sampled::kAddr},
    {"data_src", ScriptField::data_source, sampled::kDataSource},
    {"weight", ScriptField::weight, sampled::kWeight | sampled::kWeightStruct},
    {"ins_lat", ScriptField::instruction_latency, sampled::kWeightStruct},
    {"ip", ScriptField::ip, sampled::kIp | sampled::kCallchain},
    {"sym", ScriptField::symbol},
    {"symoff", ScriptField::symbol_offset},
    {"dso", ScriptField::dso},
    {"dsoff", ScriptField::dso_offset},
    {"srcline", ScriptField::source_line},
    {"iregs", ScriptField::interrupt_registers, sampled::kRegsIntr},
    {"uregs", ScriptField::user_registers, sampled::kRegsUser},
    {"brstack", ScriptField::branches, sampled::kBranchStack},
    {"brstacksym", ScriptField::branch_symbols, sampled::kBranchStack},
    {"brstackoff", ScriptField::branch_offsets, sampled::kBranchStack},
    {"phys_addr", ScriptField::physical_address, sampled::kPhysAddr},
    {"data_page_size", ScriptField::data_page_size, sampled::kDataPageSize},
    {"code_page_size", ScriptField::code_page_size, sampled::kCodePageSize},
}};

ScriptFieldSet default_fields(const EventType& type) {
  using enum ScriptField;
  constexpr ScriptFieldSet kTask{comm, tid, cpu, time, event};
  constexpr ScriptFieldSet kPlace{ip, symbol, symbol_offset, dso};
  constexpr ScriptFieldSet kMemory{
      addr,           data_source,   weight, instruction_latency, physical_address,
      data_page_size, code_page_size};
  const u32 kind = type.attr.get(formats::Attr::kType);
  if (kind == formats::Attr::kTracepoint)
    return kTask.with(trace).with(type.unwound_layout.has(sampled::kCallchain) ? kPlace
                                                                               : ScriptFieldSet());
  return kTask.with(period).with(kPlace).with(kind == formats::Attr::kRaw ? kMemory
                                                                          : ScriptFieldSet());
}
}  // namespace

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

ScriptFieldSet ScriptFields::of(const EventType& event) const {
  const u32 type = event.attr.get(formats::Attr::kType);
  const Choice& choice = by_type_[type < by_type_.size() ? type : 0];
  ScriptFieldSet fields = choice.applied_to(default_fields(event));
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
    if (field.needs == 0 || !names(field.field) || recording.events().empty()) continue;
    if (!recording.samples_any(field.needs)) {
      throw std::runtime_error(fmt::format(
          "the field '{}' cannot be printed: the samples were recorded without it", field.name));
    }
  }
}

std::string ScriptFields::all_names() {
  std::string names;
  for (const NamedField& field : kScriptFields)
    names += fmt::format("{}{}", names.empty() ? "" : ", ", field.name);
  return names;
}
}  // namespace pipex::pipeline
