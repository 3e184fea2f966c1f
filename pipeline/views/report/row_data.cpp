#include "pipeline/views/report/row_data.h"

#include <fmt/core.h>

#include "formats/text/csv.h"

namespace pipex::pipeline {

namespace {
// As `script` names them.
std::string data_name_of(const Column& column) {
  const std::string name(column.name);
  if (!column.is_trace_field) return name == "symbol" ? "sym" : name == "sample" ? "samples" : name;
  const Column* own = find_column(name);
  const bool is_taken = (own != nullptr && own->name == name) || name == "sym" ||
                        name == "samples" || name == "event";
  return is_taken ? "trace_" + name : name;
}

PlainCell data_cell_of(const ProfileEvent& event, const Rows& rows, u32 row, const Column& column) {
  if (column.is_key()) return plain_cell(column, rows.source_of(row, column));
  const u64 value = rows.values(row, 0).*column.value;
  if (!column.is_share)
    return {column.value == &RowValues::samples ? std::to_string(value) : event.period_text(value),
            true};
  return {fmt::format("{:.4f}", rows.percent_of(value, column, 0)), true};
}
}  // namespace

RowData::RowData(const Profile& profile, const ReportOptions& options, Output& output)
    : options_(options), output_(output) {
  if (is_json()) {
    json_.begin_object()
        .field("lost_samples", profile.quality.lost_samples)
        .key("events")
        .begin_array();
    return;
  }
  std::string line = "event";
  for (const Column* column : options.columns)
    formats::append_csv_text(line += ',', data_name_of(*column));
  output_.write(line + '\n');
}

void RowData::add(const Profile& profile, const Rows& rows, std::span<const Column* const> shown) {
  const ProfileEvent event = profile.event(rows.events()[0]);
  if (is_json()) return add_as_json(event, rows, shown);
  std::string line;
  for (const u32 row : rows.sorted()) {
    line.clear();
    formats::append_csv_text(line, event.name);
    for (const Column* column : options_.columns) {
      line += ',';
      if (!contains(shown, column)) continue;
      const PlainCell cell = data_cell_of(event, rows, row, *column);
      if (cell.is_missing) continue;
      if (cell.is_number) {
        line += cell.text;
      } else {
        formats::append_csv_text(line, cell.text);
      }
    }
    output_.write(line += '\n');
  }
}

void RowData::add_as_json(const ProfileEvent& event, const Rows& rows,
                          std::span<const Column* const> shown) {
  json_.break_line(1)
      .begin_object()
      .field("event", event.name)
      .field("samples", rows.total(0).samples);
  json_.field("period", formats::RawJson{event.period_text(rows.total(0).period)});
  json_.key("rows").begin_array();
  for (const u32 row : rows.sorted()) {
    json_.break_line(2).begin_object();
    for (const Column* column : shown) {
      const PlainCell cell = data_cell_of(event, rows, row, *column);
      json_.key(data_name_of(*column));
      cell.is_missing  ? json_.value(nullptr)
      : cell.is_number ? json_.value(formats::RawJson{cell.text})
                       : json_.value(cell.text);
    }
    output_.write(json_.end_object().take());
  }
  json_.end_array().end_object();
}

void RowData::finish() {
  if (is_json()) output_.write(json_.end_array().end_object().take() + '\n');
}

}  // namespace pipex::pipeline
