#include "pipeline/views/script/sample_rows.h"

#include <fmt/core.h>

#include <charconv>

namespace pipex::pipeline {
SampleRowWriter::SampleRowWriter(const Parts& parts, const SampleColumns& columns,
                                 const Options& options, Output& output)
    : parts_(parts),
      columns_(columns),
      options_(options),
      output_(output),
      names_(parts.locations, parts.budget, options.format),
      times_(options.time_origin),
      charge_(parts.budget, Owner::caches) {
  if (is_json()) return;
  for (const SampleColumn& column : columns.all())
    output_.write(text_cell(options.format, column.name) +
                  (&column == &columns.all().back() ? '\n' : ','));
}

void SampleRowWriter::forget_events() {
  rows_.clear();
  charge_.set(0);
}

std::string_view SampleRowWriter::missing_value() const {
  // Readers skip an empty line.
  return is_json() ? "null" : columns_.all().size() == 1 ? "\"\"" : "";
}

SampleRowWriter::Row SampleRowWriter::make_row(u16 attr) const {
  using enum SampleColumn::Kind;
  const EventType& type = parts_.recording.events()[attr];
  const auto* fields = columns_.fields_of(type);
  Row row{{}, is_json() ? "{" : ""};
  bool is_first = true;
  for (const SampleColumn& column : columns_.all()) {
    const bool has_field =
        column.kind == tracepoint_field && fields != nullptr && fields->contains(column.name);
    const bool is_missing = column.kind == tracepoint_field
                                ? !has_field
                                : column.needs != 0 && !type.layout.has(column.needs);
    if (is_json() && column.kind == tracepoint_field && is_missing) continue;
    if (!std::exchange(is_first, false)) row.end += ',';
    if (is_json()) row.end += text_cell(options_.format, column.name) + ':';
    if (is_missing) {
      row.end += missing_value();
    } else if (column.kind == label || column.kind == event) {
      row.end += text_cell(options_.format,
                           column.kind == label ? column.value : parts_.recording.event_name(attr));
    } else {
      row.cells.push_back({std::exchange(row.end, ""), column.kind,
                           has_field ? &fields->at(column.name) : nullptr});
    }
  }
  row.end += is_json() ? "}\n" : "\n";
  return row;
}

const SampleRowWriter::Row& SampleRowWriter::row_of(u16 attr) {
  if (attr < rows_.size() && !rows_[attr].end.empty()) return rows_[attr];
  if (charge_.bytes() > parts_.budget.quota(quotas::kScriptText)) forget_events();
  rows_.resize(parts_.recording.events().size());
  const Row& row = rows_[attr] = make_row(attr);
  charge_.add(vector_bytes(row.cells) + row.end.capacity());
  for (const Cell& cell : row.cells) charge_.add(cell.before.capacity());
  return row;
}

void SampleRowWriter::write(const Sample& sample) {
  names_.follow_locations();
  tail_.reset();
  const Row& row = row_of(sample.attr);
  for (const Cell& cell : row.cells) {
    output_.write(cell.before);
    write_value(cell, sample);
  }
  output_.write(row.end);
}

void SampleRowWriter::write_number(std::integral auto value) {
  constexpr std::size_t kMostDigits = 20;
  char* const at = output_.reserve(kMostDigits);
  output_.commit(std::to_chars(at, at + kMostDigits, value).ptr);
}

void SampleRowWriter::write_value(const Cell& cell, const Sample& sample) {
  using enum SampleColumn::Kind;
  const Locations& locations = parts_.locations;
  switch (cell.kind) {
    case comm:
      return write_comm(*sample.thread);
    case pid:
      return write_number(sample.pid);
    case tid:
      return write_number(sample.tid);
    case cpu:
      return write_number(sample.cpu);
    case time: {
      const ShownTimes::Time shown = times_.next(sample.time);
      if (shown.is_negative) output_.write("-");
      return write_number(shown.nanoseconds);
    }
    case period:
      return write_number(sample.period);
    case symbol:
      return output_.write(names_.cell(locations[sample.leaf.location].function));
    case dso:
      return output_.write(names_.cell(
          shown_path_of(locations.module_of(locations[sample.leaf.location]), options_.paths)));
    case stack:
      return write_stack(sample);
    case tracepoint_field:
      return write_tracepoint_field(*cell.field, sample);
    default:
      return write_rare_value(cell.kind, sample);
  }
}

void SampleRowWriter::write_rare_value(SampleColumn::Kind kind, const Sample& sample) {
  using enum SampleColumn::Kind;
  const Locations& locations = parts_.locations;
  const Location& location = locations[sample.leaf.location];
  if (kind == time_of_day)
    return write_number(sample.time + parts_.recording.wall_clock_offset_ns());
  if (kind == weight) return write_number(tail_of(sample).weight);
  if (kind == symbol_offset && location.function != 0)
    return write_number(location.function_offset);

  std::string text;
  // Many readers would round an address that came as a number.
  if (kind == ip) text = fmt::format("{:#x}", sample.leaf.address);
  if (kind == address) text = fmt::format("{:#x}", sample.data.address);
  if (kind == cgroup) text = parts_.recording.cgroup_path(tail_of(sample).cgroup);
  if (const auto sources = locations.sources_of(location); kind == source_line && !sources.empty())
    text = source_line_text(locations, sources.front(), options_.paths);
  output_.write(text.empty() ? std::string(missing_value()) : text_cell(options_.format, text));
}

void SampleRowWriter::write_comm(const Thread& thread) {
  CommCell& known = comms_[thread.serial % comms_.size()];
  if (known.serial != thread.serial || known.text.empty())
    known = {thread.serial, text_cell(options_.format, thread.comm)};
  output_.write(known.text);
}

void SampleRowWriter::write_stack(const Sample& sample) {
  const Locations& locations = parts_.locations;
  std::size_t skipped = 1;  // The first name has no separator.
  const auto write_name = [&](StringId name) {
    std::string_view text = names_.in_stack(name);
    text.remove_prefix(std::exchange(skipped, 0));
    output_.write(text);
  };
  output_.write(is_json() ? "[" : "\"");
  const bool is_leaf_alone = sample.stack.empty() && options_.most_frames > 0;
  for (const Frame& frame : is_leaf_alone ? std::span(&sample.leaf, 1) : sample.stack) {
    const Location& location = locations[frame.location];
    for (const SourceFrame& source : locations.sources_of(location)) {
      if (source.function != 0) write_name(source.function);
    }
    write_name(location.function);
  }
  output_.write(is_json() ? "]" : "\"");
}

void SampleRowWriter::write_tracepoint_field(const formats::TraceField& field,
                                             const Sample& sample) {
  using Kind = formats::TraceField::Kind;
  // The row of a counter in a group has the raw data of the group's leader.
  const auto data =
      sample.attr == sample.event->attr ? field.data_in(tail_of(sample).raw) : std::nullopt;
  if (!data) return output_.write(missing_value());
  if (field.kind == Kind::text)
    return output_.write(text_cell(options_.format, formats::as_text(*data)));
  numbers_.clear();
  field.append_numbers(numbers_, *data, is_json() ? ',' : ';');
  if (field.kind != Kind::bytes) return output_.write(numbers_);
  output_.write(is_json() ? '[' + numbers_ + ']' : text_cell(options_.format, numbers_));
}

const formats::SampleTail& SampleRowWriter::tail_of(const Sample& sample) {
  if (!tail_) tail_ = parts_.recording.layout(*sample.event).tail(sample.event->bytes());
  return *tail_;
}
}  // namespace pipex::pipeline
