#include "pipeline/views/report/row_text.h"

#include <fmt/core.h>

#include "formats/text/escape.h"

namespace pipex::pipeline {

RowText::RowText(const Profile& profile, const ReportOptions& options, const Rows& rows,
                 std::span<const u32> shown)
    : profile_(profile), options_(options), rows_(rows), shared_cells_(options.columns.size()) {
  constexpr std::size_t kShareWidth = 8, kCountWidth = 12;
  std::vector<bool> is_shown(rows.size());
  for (const u32 row : shown) is_shown[row] = true;
  for (const Column* column : options.columns) {
    widths_.push_back(column->is_key()
                          ? measure_key(widths_.size(), is_shown)
                          : (column->is_share ? kShareWidth : kCountWidth) * rows.events().size());
  }
}

// Goes in the rows' own order, which is that of memory. The last column is not padded.
std::size_t RowText::measure_key(std::size_t column, const std::vector<bool>& is_shown) {
  const Column& key = *options_.columns[column];
  const bool is_last = column + 1 == options_.columns.size();
  auto& cells = shared_cells_[column];
  std::size_t width = key.header.size();
  for (u32 row = 0; row < rows_.size(); ++row) {
    const auto shared = rows_.shared_cell(row, key);
    if (!shared && is_last) break;
    if (shared && *shared >= cells.size()) cells.resize(*shared + 1);
    if (!is_shown[row] || (shared && !cells[*shared].empty())) continue;
    std::string text = cell(row, key);
    if (!is_last) width = std::max(width, formats::character_count(text));
    if (shared) cells[*shared] = std::move(text);
  }
  for (std::size_t i = 0; !is_last && i < cells.size(); ++i)
    cells[i].append(width - formats::character_count(cells[i]), ' ');
  return width;
}

std::string RowText::cell(u32 row, const Column& key) const {
  std::string text = formats::printable(rows_.text(row, key));
  const std::string& separator = options_.separator;
  // A separator inside a name would make another field.
  for (auto at = separator.empty() ? std::string::npos : text.find(separator);
       at != std::string::npos; at = text.find(separator, at + 1))
    text.replace(at, separator.size(), 1, separator == "." ? '_' : '.');
  return text;
}

std::string RowText::heading() const {
  std::string headers;
  std::string dots;
  for (std::size_t i = 0; i < options_.columns.size(); ++i) {
    const Column& column = *options_.columns[i];
    const std::string gap = i == 0 ? "" : options_.separator.empty() ? "  " : options_.separator;
    const std::string_view header =
        options_.children && column.name == "overhead" ? "Self" : column.header;
    headers += column.is_key() ? fmt::format("{}{:<{}}", gap, header, widths_[i])
                               : fmt::format("{}{:>{}}", gap, header, widths_[i]);
    dots += gap + std::string(widths_[i], '.');
  }
  return options_.separator.empty() ? fmt::format("# {}\n# {}\n#\n", headers, dots)
                                    : fmt::format("# {}\n", headers);
}

std::string RowText::figure(u64 value, const Column& column, std::size_t member) const {
  const bool is_aligned = options_.separator.empty();
  const u32 event = rows_.events()[member];
  if (!column.is_share) {
    const bool is_period = column.value != &RowValues::samples && event < profile_.events.size();
    const std::string count =
        is_period ? profile_.events[event].period_text(value) : std::to_string(value);
    return is_aligned ? fmt::format(" {:>11}", count) : fmt::format(" {:<11}", count);
  }
  const u64 total = profile_.totals[event].period;
  const double percent =
      total == 0 ? 0 : 100 * static_cast<double>(value) / static_cast<double>(total);
  const std::string share = fmt::format("{:.2f}%", percent);
  std::string text = is_aligned ? fmt::format(" {:>7}", share) : fmt::format(" {:<7}", share);
  // perf's thresholds for red and green.
  if (!options_.colour || percent < 0.5) return text;
  return fmt::format("\x1b[{}m{}\x1b[m", percent >= 5 ? 31 : 32, text);
}

void RowText::append(std::span<const u32> rows, std::string& text) const {
  constexpr std::size_t kRowsFetchedAtOnce = 64;
  std::vector<LastFigure> figures(options_.columns.size() * rows_.events().size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (at % kRowsFetchedAtOnce == 0)
      rows_.prefetch(rows.subspan(at, std::min(kRowsFetchedAtOnce, rows.size() - at)));
    append_row(rows[at], figures, text);
  }
}

void RowText::append_row(u32 row, std::span<LastFigure> figures, std::string& text) const {
  const std::size_t members = rows_.events().size();
  for (std::size_t i = 0; i < options_.columns.size(); ++i) {
    const Column& column = *options_.columns[i];
    if (options_.separator.empty()) text += "  ";
    if (i > 0) text += options_.separator;
    for (std::size_t member = 0; !column.is_key() && member < members; ++member) {
      const u64 value = rows_.values(row, member).*column.value;
      LastFigure& last = figures[i * members + member];
      if (last.value != value) last = {value, figure(value, column, member)};
      text += last.text;
    }
    if (!column.is_key()) continue;
    if (const auto shared = rows_.shared_cell(row, column)) {
      text += shared_cells_[i][*shared];
      continue;
    }
    const std::string own = cell(row, column);
    text += own;
    if (i + 1 < options_.columns.size())
      text.append(widths_[i] - formats::character_count(own), ' ');
  }
  text += '\n';
}

}  // namespace pipex::pipeline
