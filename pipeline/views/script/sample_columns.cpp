#include "pipeline/views/script/sample_columns.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "pipeline/views/script/script_fields.h"

namespace pipex::pipeline {
namespace {
using ColumnKind = SampleColumn::Kind;

struct OwnColumn {
  std::string_view name, field;  // -F takes either.
  ColumnKind kind;
  u64 needs = 0;
};
constexpr std::array<OwnColumn, 17> kOwnColumns{{
    {"comm", "comm", ColumnKind::comm},
    {"pid", "pid", ColumnKind::pid, formats::field::kTid},
    {"tid", "tid", ColumnKind::tid, formats::field::kTid},
    {"cpu", "cpu", ColumnKind::cpu, formats::field::kCpu},
    {"time_ns", "time", ColumnKind::time, formats::field::kTime},
    {"event", "event", ColumnKind::event},
    {"period", "period", ColumnKind::period},
    {"sym", "sym", ColumnKind::symbol},
    {"dso", "dso", ColumnKind::dso},
    {"stack", "stack", ColumnKind::stack},
    {"tod_ns", "tod", ColumnKind::time_of_day, formats::field::kTime},
    {"ip", "ip", ColumnKind::ip, formats::field::kIp},
    {"symoff", "symoff", ColumnKind::symbol_offset},
    {"srcline", "srcline", ColumnKind::source_line},
    {"addr", "addr", ColumnKind::address, formats::field::kAddr},
    {"weight", "weight", ColumnKind::weight,
     formats::field::kWeight | formats::field::kWeightStruct},
    {"cgroup", "cgroup", ColumnKind::cgroup, formats::field::kCgroup},
}};
constexpr std::string_view kAllTracepointFields = "trace";

const OwnColumn* own_column(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kOwnColumns, [name](const OwnColumn& own) { return own.name == name || own.field == name; });
  return found == kOwnColumns.end() ? nullptr : found;
}

std::optional<u64> tracepoint_id_of(const EventType& event) {
  if (!event.attr.has_trace_data()) return std::nullopt;
  return event.attr.get(formats::Attr::kConfig);
}

std::set<std::string> names_of_columns(const std::vector<SampleColumn>& columns) {
  std::set<std::string> names;
  for (const SampleColumn& column : columns) names.insert(column.name);
  return names;
}
}  // namespace

SampleColumns::SampleColumns(const Recording& recording, const std::vector<std::string>& lists,
                             const UserLabels& labels, MemoryBudget& budget)
    : charge_(budget, Owner::processes) {
  gather_tracepoint_fields(recording, budget);
  for (const OwnColumn& own : kOwnColumns) {
    if (own.kind <= ColumnKind::stack) columns_.push_back(named(own.name).front());
  }
  columns_.insert(columns_.end(), tracepoint_columns_.begin(), tracepoint_columns_.end());
  for (const std::string& list : lists) apply(list, recording);
  if (columns_.empty()) throw std::runtime_error("--fields leaves no column");
  if (has(ColumnKind::time_of_day)) check_wall_clock(recording);

  auto names = names_of_columns(columns_);
  for (const auto& [key, value] : labels) {
    if (!names.insert(formats::printable(key)).second)
      throw std::runtime_error(fmt::format("--label: '{}' is the name of a column", key));
    columns_.push_back({key, ColumnKind::label, 0, value});
  }
}

void SampleColumns::gather_tracepoint_fields(const Recording& recording, MemoryBudget& budget) {
  if (recording.tracepoints() == nullptr) return;
  std::set<std::string> names;
  for (const EventType& event : recording.events()) {
    const auto id = tracepoint_id_of(event);
    if (!id || fields_.contains(*id)) continue;
    FieldsByColumn& fields = fields_[*id];
    for (formats::TraceField& field : formats::TraceField::all_of(*recording.tracepoints(), *id)) {
      std::string name = formats::printable(field.name);
      if (own_column(name) != nullptr || name == kAllTracepointFields) name.insert(0, "trace_");
      if (fields.contains(name)) name = fmt::format("{}_{}", name, field.offset);
      charge_.add(512 + 6 * name.size());
      if (charge_.bytes() > budget.quota(quotas::kHeader))
        throw std::runtime_error("the fields of the tracepoints do not fit " +
                                 budget.advice(quotas::kHeader, 2 * charge_.bytes()));
      if (names.insert(name).second)
        tracepoint_columns_.push_back({name, ColumnKind::tracepoint_field});
      fields.emplace(std::move(name), std::move(field));
    }
  }
}

std::vector<SampleColumn> SampleColumns::named(std::string_view name) const {
  if (name == kAllTracepointFields) return tracepoint_columns_;
  if (const OwnColumn* own = own_column(name))
    return {{std::string(own->name), own->kind, own->needs}};
  const auto field = std::ranges::find(tracepoint_columns_, name, &SampleColumn::name);
  if (field != tracepoint_columns_.end()) return {*field};
  throw std::runtime_error(
      fmt::format("--fields: there is no column '{}'; there are {}, {}, and each field of a "
                  "recorded tracepoint",
                  name, formats::comma_list(kOwnColumns, &OwnColumn::name), kAllTracepointFields));
}

void SampleColumns::apply(std::string_view list, const Recording& recording) {
  if (list.find(':') != std::string_view::npos)
    throw std::runtime_error("--fields: with --format, all kinds of event have the same columns");
  const auto words = formats::split(list, ", ");
  const auto has_sign = [](std::string_view word) { return word[0] == '+' || word[0] == '-'; };
  if (std::ranges::none_of(words, has_sign)) {
    columns_.clear();
  } else if (!std::ranges::all_of(words, has_sign)) {
    throw std::runtime_error("--fields: a list of fields cannot be mixed with +field or -field");
  }
  for (const auto word : words) {
    const auto name = word.substr(has_sign(word) ? 1 : 0);
    const auto given = named(name);
    if (word[0] == '-') {
      const auto removed = names_of_columns(given);
      std::erase_if(columns_, [&](const auto& column) { return removed.contains(column.name); });
      continue;
    }
    if (const OwnColumn* own = own_column(name)) check_sampled(recording, own->field);
    const auto present = names_of_columns(columns_);
    std::ranges::copy_if(given, std::back_inserter(columns_),
                         [&](const auto& column) { return !present.contains(column.name); });
  }
}

bool SampleColumns::has(ColumnKind kind) const {
  return contains(columns_, kind, &SampleColumn::kind);
}

const SampleColumns::FieldsByColumn* SampleColumns::fields_of(const EventType& event) const {
  const auto id = tracepoint_id_of(event);
  if (!id) return nullptr;
  const auto found = fields_.find(*id);
  if (found != fields_.end()) return &found->second;
  if (!has(ColumnKind::tracepoint_field)) return nullptr;
  throw std::runtime_error(
      "a tracepoint was declared after the first sample, too late for its fields to get columns; "
      "write the stream to a file with `pipex inject -o`, or give -F -trace");
}
}  // namespace pipex::pipeline
