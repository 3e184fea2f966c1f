#include "pipeline/views/script/script_fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text/lines.h"

namespace pipex::pipeline {
namespace {
namespace sampled = formats::field;
namespace shown = script_field;

struct ScriptField {
  std::string_view name;
  u32 bit;
  u64 needs = 0;  // Any of these sample fields.
};
constexpr std::array<ScriptField, 27> kScriptFields{{
    {"comm", shown::kComm},
    {"pid", shown::kPid, sampled::kTid},
    {"tid", shown::kTid, sampled::kTid},
    {"cpu", shown::kCpu, sampled::kCpu},
    {"misc", shown::kMisc},
    {"time", shown::kTime, sampled::kTime},
    {"period", shown::kPeriod},
    {"event", shown::kEvent},
    {"trace", shown::kTrace},
    {"addr", shown::kAddr, sampled::kAddr},
    {"data_src", shown::kDataSource, sampled::kDataSource},
    {"weight", shown::kWeight, sampled::kWeight | sampled::kWeightStruct},
    {"ins_lat", shown::kInstructionLatency, sampled::kWeightStruct},
    {"ip", shown::kIp, sampled::kIp | sampled::kCallchain},
    {"sym", shown::kSymbol},
    {"symoff", shown::kSymbolOffset},
    {"dso", shown::kDso},
    {"dsoff", shown::kDsoOffset},
    {"srcline", shown::kSourceLine},
    {"iregs", shown::kInterruptRegisters, sampled::kRegsIntr},
    {"uregs", shown::kUserRegisters, sampled::kRegsUser},
    {"brstack", shown::kBranches, sampled::kBranchStack},
    {"brstacksym", shown::kBranchSymbols, sampled::kBranchStack},
    {"brstackoff", shown::kBranchOffsets, sampled::kBranchStack},
    {"phys_addr", shown::kPhysicalAddress, sampled::kPhysAddr},
    {"data_page_size", shown::kDataPageSize, sampled::kDataPageSize},
    {"code_page_size", shown::kCodePageSize, sampled::kCodePageSize},
}};

u32 default_fields(const EventType& event) {
  constexpr u32 kTask = shown::kComm | shown::kTid | shown::kCpu | shown::kTime | shown::kEvent;
  constexpr u32 kPlace = shown::kIp | shown::kSymbol | shown::kSymbolOffset | shown::kDso;
  constexpr u32 kMemory = shown::kAddr | shown::kDataSource | shown::kWeight |
                          shown::kInstructionLatency | shown::kPhysicalAddress |
                          shown::kDataPageSize | shown::kCodePageSize;
  const u32 type = event.attr.get(formats::Attr::kType);
  if (type == formats::Attr::kTracepoint)
    return kTask | shown::kTrace | (event.unwound_layout.has(sampled::kCallchain) ? kPlace : 0);
  return kTask | shown::kPeriod | kPlace | (type == formats::Attr::kRaw ? kMemory : 0);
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
    const auto* field = std::ranges::find(kScriptFields, name, &ScriptField::name);
    if (field == kScriptFields.end())
      throw std::runtime_error(
          fmt::format("pipex has no field '{}'; it has {}", name, all_names()));
    (sign == '+'   ? given.added
     : sign == '-' ? given.removed
                   : given.listed.emplace(given.listed.value_or(0))) |= field->bit;
  }
  if (given.listed && (given.added | given.removed) != 0)
    throw std::runtime_error("a list of fields cannot be mixed with +field or -field");
  for (Choice& choice : choices) {
    if ((given.added | given.removed) == 0) choice = {given.listed.value_or(0)};
    choice.added = (choice.added & ~given.removed) | given.added;
    choice.removed = (choice.removed & ~given.added) | given.removed;
  }
}

u32 ScriptFields::of(const EventType& event) const {
  const u32 type = event.attr.get(formats::Attr::kType);
  const Choice& choice = by_type_[type < by_type_.size() ? type : 0];
  u32 fields = (choice.listed.value_or(default_fields(event)) | choice.added) & ~choice.removed;
  for (const ScriptField& field : kScriptFields) {
    if (field.needs != 0 && !event.layout.has(field.needs)) fields &= ~field.bit;
  }
  if (type != formats::Attr::kTracepoint) fields &= ~shown::kTrace;
  return (fields & shown::kDsoOffset) != 0 ? fields | shown::kDso : fields;
}

bool ScriptFields::names(u32 fields) const {
  return std::ranges::any_of(by_type_, [fields](const Choice& choice) {
    return ((choice.listed.value_or(0) | choice.added) & ~choice.removed & fields) != 0;
  });
}

bool ScriptFields::may_show(u32 field) const {
  return std::ranges::any_of(by_type_, [field](const Choice& choice) {
    return ((choice.listed.value_or(~u32{0}) | choice.added) & ~choice.removed & field) != 0;
  });
}

void ScriptFields::check(const Recording& recording) const {
  for (const ScriptField& field : kScriptFields) {
    if (field.needs == 0 || !names(field.bit) || recording.events().empty()) continue;
    if (!recording.samples_any(field.needs)) {
      throw std::runtime_error(fmt::format(
          "the field '{}' cannot be printed: the samples were recorded without it", field.name));
    }
  }
}

std::string ScriptFields::all_names() {
  std::string names;
  for (const ScriptField& field : kScriptFields)
    names += fmt::format("{}{}", names.empty() ? "" : ", ", field.name);
  return names;
}
}  // namespace pipex::pipeline
