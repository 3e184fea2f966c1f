#include "pipeline/views/report/row_text.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "formats/text/lines.h"

namespace pipex::pipeline {

namespace {
constexpr std::size_t kLevelIndent = 3;

bool is_set_right(const Column& key) {
  return key.is_trace_field || key.frame_parts.has(FramePart::size);
}
}  // namespace

RowText::RowText(const Profile& profile, const ReportOptions& options, const Rows& rows,
                 std::span<const u32> shown)
    : profile_(profile), options_(options), rows_(rows), shared_cells_(options.columns.size()) {
  constexpr std::size_t kShareWidth = 8, kCountWidth = 12;
  std::vector<bool> is_shown(rows.size());
  for (const u32 row : shown) is_shown[row] = true;
  for (const Column* column : options.columns) {
    const std::size_t place = widths_.size();
    if (column->is_key()) {
      key_columns_.push_back(place);
      measure_key(place, is_shown);
      continue;
    }
    widths_.push_back(std::max(given_width(place), column->is_share ? kShareWidth : kCountWidth) *
                      rows.events().size());
  }
}

// Goes in the rows' own order, which is that of memory. The last column is not padded.
void RowText::measure_key(std::size_t column, const std::vector<bool>& is_shown) {
  const Column& key = *options_.columns[column];
  const bool is_last = column + 1 == options_.columns.size() && !is_set_right(key);
  auto& cells = shared_cells_[column];
  std::size_t width = key.header.size();
  for (u32 row = 0; row < rows_.size(); ++row) {
    const auto shared = rows_.shared_cell(row, key);
    if (!shared && is_last) break;
    if (shared && *shared >= cells.size()) cells.resize(*shared + 1);
    if (!is_shown[row] || (shared && !cells[*shared].empty())) continue;
    std::string text = cell(row, column);
    if (!is_last) width = std::max(width, formats::character_count(text));
    if (shared) cells[*shared] = std::move(text);
  }
  widths_.push_back(given_width(column) != 0 ? given_width(column) : width);
  for (std::string& text : cells) pad(text, column);
}

void RowText::pad(std::string& cell, std::size_t column) const {
  const bool is_right = is_set_right(*options_.columns[column]);
  if (column + 1 == options_.columns.size() && !is_right) return;
  cell.insert(is_right ? 0 : cell.size(),
              widths_[column] - std::min(widths_[column], formats::character_count(cell)), ' ');
}

std::string RowText::cell(u32 row, std::size_t column) const {
  const Column& key = *options_.columns[column];
  std::string text = formats::printable(rows_.text(row, key));
  // Never truncate a raw address: it would read as a different address.
  if (given_width(column) != 0 && (!key.frame_parts.has(FramePart::function) ||
                                   profile_.frames[rows_.frame(row)].function != 0))
    text.resize(formats::first_characters(text, given_width(column)).size());
  const std::string& separator = options_.separator;
  // A separator inside a name would make another field.
  for (auto at = separator.empty() ? std::string::npos : text.find(separator);
       at != std::string::npos; at = text.find(separator, at + 1))
    text.replace(at, separator.size(), 1, separator == "." ? '_' : '.');
  return text;
}

std::string RowText::hierarchy_heading() const {
  const std::string gap = options_.separator.empty() ? "  " : options_.separator;
  const std::size_t indent =
      options_.separator.empty() ? kLevelIndent * (key_columns_.size() - 1) : 0;
  std::string figures(indent, ' ');
  std::string keys;
  for (std::size_t i = 0; i < options_.columns.size(); ++i) {
    const Column& column = *options_.columns[i];
    if (column.is_key()) {
      keys += fmt::format("{}{}", keys.empty() ? "" : " / ", formats::trimmed(column.header));
    } else {
      figures += fmt::format("{}{:>{}}", i == 0 ? "" : gap, column.header, widths_[i]);
    }
  }
  return fmt::format("# {0}{1}{2}\n# {3}{1}{4}\n#\n", figures, gap, keys,
                     std::string(figures.size(), '.'), std::string(keys.size(), '.'));
}

std::string RowText::level_line(std::span<const RowValues> values, u32 row,
                                std::size_t depth) const {
  const bool is_aligned = options_.separator.empty();
  std::string text(kLevelIndent * depth, ' ');
  for (std::size_t i = 0; i < key_columns_[0]; ++i) {
    text += is_aligned ? "  " : i > 0 ? options_.separator : "";
    for (std::size_t member = 0; member < values.size(); ++member)
      text += figure(values[member].*options_.columns[i]->value, i, member);
  }
  text += is_aligned ? std::string(kLevelIndent * (key_columns_.size() - 1) + 2, ' ')
                     : options_.separator;
  return text + cell(row, key_columns_[depth]) + '\n';
}

std::string RowText::heading() const {
  if (options_.is_hierarchy) return hierarchy_heading();
  std::string headers;
  std::string dots;
  for (std::size_t i = 0; i < options_.columns.size(); ++i) {
    const Column& column = *options_.columns[i];
    const std::string gap = i == 0 ? "" : options_.separator.empty() ? "  " : options_.separator;
    std::string_view header =
        options_.children && column.name == "overhead" && column.value == &RowValues::self
            ? "Self"
            : column.header;
    if (column.is_key()) header = header.substr(0, widths_[i]);
    headers += column.is_key() && !is_set_right(column)
                   ? fmt::format("{}{:<{}}", gap, header, widths_[i])
                   : fmt::format("{}{:>{}}", gap, formats::printable(header), widths_[i]);
    dots += gap + std::string(widths_[i], '.');
  }
  return options_.separator.empty() ? fmt::format("# {}\n# {}\n#\n", headers, dots)
                                    : fmt::format("# {}\n", headers);
}

std::string RowText::figure(u64 value, std::size_t place, std::size_t member) const {
  const Column& column = *options_.columns[place];
  const std::size_t width = widths_[place] / rows_.events().size() - 1;
  const auto padded = [&](const std::string& number) {
    return options_.separator.empty() ? fmt::format(" {:>{}}", number, width)
                                      : fmt::format(" {:<{}}", number, width);
  };
  const u32 event = rows_.events()[member];
  if (!column.is_share) {
    const bool is_period = column.value != &RowValues::samples && event < profile_.events.size();
    return padded(is_period ? profile_.events[event].period_text(value) : std::to_string(value));
  }
  const double percent = rows_.percent_of(value, column, member);
  std::string text = padded(fmt::format("{:.2f}%", percent));
  // perf's thresholds for red and green.
  if (!options_.colour || percent < 0.5) return text;
  return fmt::format("\x1b[{}m{}\x1b[m", percent >= 5 ? 31 : 32, text);
}

void RowText::append(std::span<const u32> rows, TextSink& text) const {
  constexpr std::size_t kRowsFetchedAtOnce = 64;
  std::vector<LastFigure> figures(options_.columns.size() * rows_.events().size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (at % kRowsFetchedAtOnce == 0)
      rows_.prefetch(rows.subspan(at, std::min(kRowsFetchedAtOnce, rows.size() - at)));
    append_row(rows[at], figures, text);
  }
}

void RowText::append_row(u32 row, std::span<LastFigure> figures, TextSink& text) const {
  const std::size_t members = rows_.events().size();
  for (std::size_t i = 0; i < options_.columns.size(); ++i) {
    const Column& column = *options_.columns[i];
    if (options_.separator.empty()) text.write("  ");
    if (i > 0) text.write(options_.separator);
    for (std::size_t member = 0; !column.is_key() && member < members; ++member) {
      const u64 value = rows_.values(row, member).*column.value;
      LastFigure& last = figures[i * members + member];
      if (last.value != value) last = {value, figure(value, i, member)};
      text.write(last.text);
    }
    if (!column.is_key()) continue;
    if (const auto shared = rows_.shared_cell(row, column)) {
      text.write(shared_cells_[i][*shared]);
      continue;
    }
    std::string own = cell(row, i);
    pad(own, i);
    text.write(own);
  }
  text.write("\n");
}

}  // namespace pipex::pipeline
