#include "pipeline/views/report/report_printer.h"

#include <fmt/core.h>

#include <charconv>

#include "formats/text/escape.h"
#include "pipeline/views/report/call_graph.h"

namespace pipex::pipeline {
namespace {
class SectionPrinter {
 public:
  SectionPrinter(Session& session, const Profile& profile, const ReportOptions& options,
                 const std::vector<u32>& events, Output& output)
      : session_(session),
        profile_(profile),
        options_(options),
        output_(output),
        rows_(profile, options, events, room() / (128 + events.size() * sizeof(RowValues))),
        order_(rows_.sorted()),
        shared_cells_(options.columns.size()) {
    for (const Column* column : options.columns)
      widths_.push_back(column->is_key() ? key_width(widths_.size())
                                         : (column->is_share ? 8 : 12) * events.size());
  }

  void print() {
    if (!rows_.is_complete())
      session_.messages.warn(
          "some rows that are only callers do not fit the --memory-limit, and are left out");
    if (!options_.quiet) print_heading();
    std::optional<CallGraphPrinter> graphs;
    if (options_.call_graph.style != CallGraphOptions::Style::none)
      graphs.emplace(profile_, options_, rows_, order_, room() / 128, output_);
    for (std::size_t place = 0; place < order_.size(); ++place) {
      print_row(order_[place]);
      if (graphs) graphs->print(place);
    }
    output_.write("\n\n");
  }

 private:
  u64 room() const { return session_.budget.usable() / 5 * 2; }

  const std::string& cell(u32 row, std::size_t column) {
    const Column& key = *options_.columns[column];
    const auto shared = rows_.shared_cell(row, key);
    if (!shared) return own_cell_ = make_cell(row, key);
    auto& cells = shared_cells_[column];
    if (*shared >= cells.size()) cells.resize(*shared + 1);
    if (cells[*shared].empty()) cells[*shared] = make_cell(row, key);
    return cells[*shared];
  }

  std::string make_cell(u32 row, const Column& key) const {
    std::string text = formats::printable(rows_.text(row, key));
    // A separator inside a name would make another field.
    for (auto at = options_.separator.empty() ? std::string::npos : text.find(options_.separator);
         at != std::string::npos; at = text.find(options_.separator, at + 1)) {
      text.replace(at, options_.separator.size(), 1, options_.separator == "." ? '_' : '.');
    }
    return text;
  }

  // The last column is not padded, so its cells need no measuring.
  std::size_t key_width(std::size_t column) {
    std::size_t width = options_.columns[column]->header.size();
    if (column + 1 == options_.columns.size()) return width;
    // In the rows' own order, which is that of memory.
    std::vector<bool> is_shown(rows_.size());
    for (const u32 row : order_) is_shown[row] = true;
    for (u32 row = 0; row < rows_.size(); ++row) {
      if (is_shown[row]) width = std::max(width, formats::character_count(cell(row, column)));
    }
    return width;
  }

  std::string title() const {
    const auto& recording = session_.recording;
    const auto& events = rows_.events();
    if (events.size() == 1) return fmt::format("event '{}'", recording.event_name(events[0]));
    std::string names;
    for (const u32 event : events)
      names += (names.empty() ? "" : ", ") + recording.event_name(event);
    return options_.forces_one_group ? fmt::format("events '{}'", names)
                                     : fmt::format("events '{} {{ {} }}'",
                                                   recording.events()[events[0]].group_name, names);
  }

  void print_heading() {
    Weight total;
    for (const u32 event : rows_.events()) total += profile_.totals[event];
    std::size_t unit = 0;
    for (; total.samples > 1000 && unit < 3; ++unit) total.samples /= 1000;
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
    output_.write(fmt::format("# Samples: {}{} of {}\n# Event count (approx.): {}\n#\n# {}\n",
                              total.samples, " KMG"[unit], formats::printable(title()),
                              total.period, headers));
    if (options_.separator.empty()) output_.write(fmt::format("# {}\n#\n", dots));
  }

  void add_figure(u32 row, const Column& column, std::size_t member) {
    const u64 value = rows_.values(row, member).*column.value;
    const bool is_aligned = options_.separator.empty();
    if (!column.is_share) {
      line_ += is_aligned ? fmt::format(" {:11}", value) : fmt::format(" {:<11}", value);
      return;
    }
    const u64 total = profile_.totals[rows_.events()[member]].period;
    const double percent =
        total == 0 ? 0 : 100 * static_cast<double>(value) / static_cast<double>(total);
    const bool is_coloured = options_.colour && percent >= 0.5;
    if (is_coloured) line_ += percent >= 5 ? "\x1b[31m" : "\x1b[32m";
    std::array<char, 32> digits{};
    const std::string_view number(
        digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), percent,
                                     std::chars_format::fixed, 2)
                           .ptr);
    const std::size_t padding = 6 - std::min<std::size_t>(6, number.size());
    line_.append(1 + (is_aligned ? padding : 0), ' ')
        .append(number)
        .append("%")
        .append(is_aligned ? 0 : padding, ' ');
    if (is_coloured) line_ += "\x1b[m";
  }

  void print_row(u32 row) {
    line_.clear();
    for (std::size_t i = 0; i < options_.columns.size(); ++i) {
      const Column& column = *options_.columns[i];
      line_ += options_.separator.empty() ? "  " : i == 0 ? "" : options_.separator;
      if (!column.is_key()) {
        for (std::size_t member = 0; member < rows_.events().size(); ++member)
          add_figure(row, column, member);
        continue;
      }
      const std::string& text = cell(row, i);
      line_ += text;
      if (i + 1 < options_.columns.size())
        line_.append(widths_[i] - std::min(widths_[i], formats::character_count(text)), ' ');
    }
    output_.write(line_ += '\n');
  }

  Session& session_;
  const Profile& profile_;
  const ReportOptions& options_;
  Output& output_;
  Rows rows_;
  std::vector<u32> order_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> shared_cells_;  // By column.
  std::string own_cell_, line_;
};
}  // namespace

void print_report(Session& session, const Profile& profile, const ReportOptions& options,
                  Output& output) {
  if (!options.quiet) {
    for (const auto& note : options.notes)
      output.write(fmt::format("# {}\n", formats::printable(note)));
    output.write(
        fmt::format("#\n# Total Lost Samples: {}\n#\n", session.recording.tally.lost_samples()));
  }
  std::map<u32, std::vector<u32>> sections;
  for (u32 event = 0; event < profile.totals.size(); ++event) {
    const EventType& type = session.recording.events()[event];
    if (type.attr.is_dummy() && profile.totals[event].samples == 0) continue;
    sections[options.forces_one_group ? 0 : options.groups ? type.leader : event].push_back(event);
  }
  for (const auto& [leader, events] : sections) {
    if (std::ranges::any_of(events, [&](u32 event) { return profile.totals[event].samples > 0; }))
      SectionPrinter(session, profile, options, events, output).print();
  }
}
}  // namespace pipex::pipeline
