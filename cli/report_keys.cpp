#include "cli/report_keys.h"

#include <fmt/core.h>

#include "cli/values.h"

namespace pipex::cli {

using pipeline::Column;

ReportKeys::TraceFields ReportKeys::trace_fields_of(const pipeline::Recording& recording) {
  TraceFields all;
  for (std::size_t index = 0;
       recording.tracepoints() != nullptr && index < recording.events().size(); ++index) {
    const formats::Attr& attr = recording.events()[index].attr;
    if (!attr.has_trace_data()) continue;
    auto& names = all.emplace_back(recording.event_name(index), std::vector<std::string>()).second;
    for (const auto& field :
         formats::TraceField::all_of(*recording.tracepoints(), attr.get(formats::Attr::kConfig)))
      names.push_back(field.name);
  }
  return all;
}

void ReportKeys::add_flags_to(Flags& flags) {
  flags.add_value('p', "parent", "RE",
                  "add the sort key 'parent': the function in each stack that matches (default: "
                  "^sys_|^do_page_fault)",
                  [this](const std::string& value) { sample_keys_.parent.add(value); });
  flags.add_switch('x', "exclude-other", "only samples with a function that matches --parent",
                   sample_keys_.needs_parent);
  flags.add_value(
      0, "time-quantum", "DURATION",
      "the interval of the sort key 'time' (default: 100ms); a bare number is in ns",
      [this](const std::string& value) { sample_keys_.time_quantum = parse_duration(value, 1); });
  flags.add_switch(0, "ns", "print the sort key 'time' in nanoseconds",
                   sample_keys_.shows_nanoseconds);
  flags.add_switch(0, "raw-trace",
                   "print a tracepoint's fields as they were recorded, as FIELD/raw does",
                   shows_raw_fields_);
  flags.add_switch(0, "full-source-path", "name source files with their directories",
                   shows_directories_);
}

const Column* ReportKeys::make(const Column& like, stages::SortKeyMaker::Key key,
                               std::vector<std::string> events) {
  constexpr std::size_t kMostSampleKeys = 250;
  for (const Made& made : made_) {
    if (made.name == key.name && made.column.is_trace_field == key.is_trace_field &&
        made.events == events)
      return &made.column;
  }
  Made& made = made_.emplace_back(Made{key.name, like, std::move(events)});
  if (key.is_trace_field) {
    made.column.name = made.column.header = made.name;
    made.column.is_trace_field = true;
    made.column.events = &made.events;
  }
  if (like.details.has(pipeline::Detail::sample_keys)) {
    if (sample_keys_.keys.size() == kMostSampleKeys)
      throw std::runtime_error("a report takes at most 250 fields");
    made.column.sample_key = static_cast<u8>(sample_keys_.keys.size());
    sample_keys_.keys.push_back(std::move(key));
  }
  return &made.column;
}

// [EVENT.]FIELD[/raw], where EVENT is a part of its name, and FIELD may be *.
std::vector<const Column*> ReportKeys::fields_named(std::string_view name,
                                                    const TraceFields& fields) {
  const bool is_raw = name.ends_with("/raw");
  if (is_raw) name.remove_suffix(4);
  const std::size_t dot = name.rfind('.');
  const std::string_view event_part = dot == std::string_view::npos ? "" : name.substr(0, dot);
  const std::string_view wanted = name == "trace_fields" ? "*" : name.substr(dot + 1);
  TraceFields events_by_field;
  for (const auto& [event, names] : fields) {
    for (const std::string& field : names) {
      if (event.find(event_part) == std::string::npos || (wanted != "*" && wanted != field))
        continue;
      auto known = std::ranges::find(events_by_field, field, &TraceFields::value_type::first);
      if (known == events_by_field.end()) known = events_by_field.insert(known, {field, {}});
      known->second.push_back(event);
    }
  }
  std::vector<const Column*> columns;
  for (const auto& [field, events] : events_by_field)
    columns.push_back(
        make(*pipeline::find_column("parent"), {field, true, is_raw || shows_raw_fields_}, events));
  return columns;
}

std::vector<const Column*> ReportKeys::named(std::string_view name, const TraceFields& fields) {
  if (name.starts_with(pipeline::kLabelKeyPrefix)) {
    auto made = std::ranges::find(made_, name, &Made::name);
    if (made == made_.end()) made = made_.insert(made, {std::string(name), {}});
    made->column = pipeline::label_column(made->name);
    return {&made->column};
  }
  if (const Column* column = pipeline::find_column(name)) {
    if (shows_data_offsets_ && column->name == "symbol_daddr")
      return {make(pipeline::data_symbol_with_offsets(), {std::string(column->name)})};
    if (shows_raw_fields_ && column->name == "trace" && !fields.empty())
      return {make(pipeline::raw_trace_column(), {"trace"})};
    const bool names_files = shows_directories_ && column->details.has(pipeline::Detail::lines);
    if (!names_files && !column->details.has(pipeline::Detail::sample_keys)) return {column};
    return {make(names_files ? pipeline::with_directories(*column) : *column,
                 {std::string(column->name)})};
  }
  std::vector<const Column*> columns = fields_named(name, fields);
  if (columns.empty())
    throw std::runtime_error(
        fmt::format("pipex has no key '{}'; it has {}, and the fields of tracepoints, which `pipex "
                    "evlist --trace-fields` lists",
                    name, pipeline::column_names()));
  return columns;
}

stages::SortKeyMaker::Options ReportKeys::sample_keys() const {
  stages::SortKeyMaker::Options options = sample_keys_;
  if (options.parent.empty()) options.parent.add("^sys_|^do_page_fault");
  return options;
}

}  // namespace pipex::cli
