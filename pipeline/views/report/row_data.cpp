#include "pipeline/views/report/row_data.h"

#include <fmt/core.h>

#include "formats/text/csv.h"
#include "formats/text/escape.h"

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
  const auto total = static_cast<double>(rows.total(0).period);
  return {fmt::format("{:.4f}", total == 0 ? 0 : 100 * static_cast<double>(value) / total), true};
}
}  // namespace

RowData::RowData(const Profile& profile, const ReportOptions& options, Output& output)
    : options_(options), output_(output) {
  if (is_json()) {
    output_.write(
        fmt::format(R"({{"lost_samples": {}, "events": [)", profile.quality.lost_samples));
    return;
  }
  std::string line = "event";
  for (const Column* column : options.columns)
    formats::append_csv_text(line += ',', data_name_of(*column));
  output_.write(line + '\n');
}

void RowData::append(std::string& line, const PlainCell& cell) const {
  if (cell.is_missing) {
    line += is_json() ? "null" : "";
  } else if (cell.is_number) {
    line += cell.text;
  } else if (is_json()) {
    line += formats::json_string(cell.text);
  } else {
    formats::append_csv_text(line, cell.text);
  }
}

void RowData::add(const Profile& profile, const Rows& rows, std::span<const Column* const> shown) {
  const ProfileEvent event = profile.event(rows.events()[0]);
  if (is_json())
    output_.write(fmt::format("{}\n {{\"event\": {}, \"samples\": {}, \"period\": {}, \"rows\": [",
                              has_events_ ? "," : "", formats::json_string(event.name),
                              rows.total(0).samples, event.period_text(rows.total(0).period)));
  has_events_ = true;
  std::string line;
  for (const u32 row : rows.sorted()) {
    if (is_json()) {
      line = line.empty() ? "\n  {" : ",\n  {";
      for (const Column* column : shown) {
        line += fmt::format("{}{}: ", column == shown[0] ? "" : ", ",
                            formats::json_string(data_name_of(*column)));
        append(line, data_cell_of(event, rows, row, *column));
      }
    } else {
      line.clear();
      append(line, {event.name});
      for (const Column* column : options_.columns) {
        line += ',';
        if (std::ranges::count(shown, column) > 0)
          append(line, data_cell_of(event, rows, row, *column));
      }
    }
    output_.write(line += is_json() ? '}' : '\n');
  }
  if (is_json()) output_.write("]}");
}

void RowData::finish() {
  if (is_json()) output_.write("]}\n");
}

}  // namespace pipex::pipeline
