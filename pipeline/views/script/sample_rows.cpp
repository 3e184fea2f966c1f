#include "pipeline/views/script/sample_rows.h"

#include <fmt/core.h>

#include <charconv>

namespace pipex::pipeline {
std::string SampleRowWriter::heading(const SampleColumns& columns) {
  std::string line;
  for (const SampleColumn& column : columns.all())
    line +=
        text_cell(RowFormat::csv, column.name) + (&column == &columns.all().back() ? '\n' : ',');
  return line;
}

SampleRowWriter::SampleRowWriter(const Parts& parts, const SampleColumns& columns,
                                 const Options& options)
    : parts_(parts),
      columns_(columns),
      options_(options),
      names_(parts.budget, options.format, parts.workers.jobs()),
      times_(options.time_origin),
      charge_(parts.budget, Owner::caches) {}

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

void SampleRowWriter::write(const SampleBatch& batch, const Sample& sample, TextSink& text) {
  batch_ = &batch;
  text_ = &text;
  tail_.reset();
  const Row& row = row_of(sample.event);
  for (const Cell& cell : row.cells) {
    text_->write(cell.before);
    write_value(cell, sample);
  }
  text_->write(row.end);
}

void SampleRowWriter::write_number(std::integral auto value) {
  constexpr std::size_t kMostDigits = 20;
  char* const at = text_->reserve(kMostDigits);
  text_->commit(std::to_chars(at, at + kMostDigits, value).ptr);
}

void SampleRowWriter::write_value(const Cell& cell, const Sample& sample) {
  using enum SampleColumn::Kind;
  switch (cell.kind) {
    case comm:
      return write_comm(batch_->thread_of(sample));
    case pid:
      return write_number(batch_->thread_of(sample).pid);
    case tid:
      return write_number(batch_->thread_of(sample).tid);
    case cpu:
      return write_number(sample.cpu);
    case time: {
      const ShownTimes::Time shown = times_.next(sample.time);
      if (shown.is_negative) text_->write("-");
      return write_number(shown.nanoseconds);
    }
    case period:
      return write_number(sample.period);
    case symbol:
      return text_->write(names_.cell(batch_->leaf_of(sample).location->name()));
    case dso:
      return text_->write(
          names_.cell(shown_path_of(batch_->leaf_of(sample).location->module(), options_.paths)));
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
  const Location& location = *batch_->leaf_of(sample).location;
  if (kind == time_of_day)
    return write_number(sample.time + parts_.recording.wall_clock_offset_ns());
  if (kind == weight) return write_number(tail_of(sample).weight);
  if (kind == symbol_offset && !location.name().empty())
    return write_number(location.function_offset);

  std::string text;
  // Many readers would round an address that came as a number.
  if (kind == ip) text = fmt::format("{:#x}", sample.address);
  if (kind == address)
    text = fmt::format("{:#x}", batch_->frames[batch_->stacks[sample.stack].data].address);
  if (kind == cgroup) text = parts_.recording.cgroup_path(tail_of(sample).cgroup);
  if (const auto sources = location.sources(); kind == source_line && !sources.empty())
    text = source_line_text(sources.front(), options_.paths);
  text_->write(text.empty() ? std::string(missing_value()) : text_cell(options_.format, text));
}

void SampleRowWriter::write_comm(const SampledThread& thread) {
  CommCell& known = comms_[thread.serial % comms_.size()];
  if (known.serial != thread.serial || known.text.empty())
    known = {thread.serial, text_cell(options_.format, thread.comm)};
  text_->write(known.text);
}

void SampleRowWriter::write_stack(const Sample& sample) {
  std::size_t skipped = 1;  // The first name has no separator.
  const auto write_name = [&](const Name& name) {
    text_->write(names_.in_stack(name).substr(std::exchange(skipped, 0)));
  };
  const auto write_frame = [&](const Frame& frame) {
    for (const SourceFrame& source : frame.location->sources()) {
      if (!source.function->empty()) write_name(*source.function);
    }
    write_name(frame.location->name());
  };
  text_->write(is_json() ? "[" : "\"");
  if (!batch_->has_callchain(sample) && options_.most_frames > 0)
    write_frame(batch_->leaf_of(sample));
  batch_->for_each_frame(sample, write_frame);
  text_->write(is_json() ? "]" : "\"");
}

void SampleRowWriter::write_tracepoint_field(const formats::TraceField& field,
                                             const Sample& sample) {
  using Kind = formats::TraceField::Kind;
  // The row of a counter in a group has the raw data of the group's leader.
  const auto data =
      sample.event == sample.record_event ? field.data_in(tail_of(sample).raw) : std::nullopt;
  if (!data) return text_->write(missing_value());
  if (field.kind == Kind::text)
    return text_->write(text_cell(options_.format, formats::as_text(*data)));
  numbers_.clear();
  field.append_numbers(numbers_, *data, is_json() ? ',' : ';');
  if (field.kind != Kind::bytes) return text_->write(numbers_);
  text_->write(is_json() ? '[' + numbers_ + ']' : text_cell(options_.format, numbers_));
}

const formats::SampleTail& SampleRowWriter::tail_of(const Sample& sample) {
  if (!tail_) tail_ = pipeline::tail_of(parts_.recording, sample);
  return *tail_;
}
}  // namespace pipex::pipeline
