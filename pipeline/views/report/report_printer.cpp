#include "pipeline/views/report/report_printer.h"

#include <fmt/core.h>
#include <numeric>

#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "pipeline/io/ordered_text.h"
#include "pipeline/profile/event_parts.h"
#include "pipeline/tables/hierarchy.h"
#include "pipeline/views/report/call_graph.h"
#include "pipeline/views/report/row_data.h"
#include "pipeline/views/report/row_text.h"

namespace pipex::pipeline {
namespace {
// Without the columns that none of these events has.
ReportOptions options_for_events(ReportOptions options, const Profile& profile,
                                 const std::vector<u32>& events) {
  const auto is_lacked = [&](const Column* column) {
    return column->events != nullptr && std::ranges::none_of(events, [&](u32 event) {
             return contains(*column->events, profile.event(event).name);
           });
  };
  std::erase_if(options.columns, is_lacked);
  std::erase_if(options.order, is_lacked);
  options.is_hierarchy =
      options.is_hierarchy && std::ranges::any_of(options.columns, &Column::is_key);
  return options;
}

class SectionPrinter {
 public:
  SectionPrinter(const Profile& profile, const ReportOptions& options,
                 const std::vector<u32>& events, const LastComms& last_comms,
                 const Services& services, Output& output)
      : profile_(profile),
        options_(options_for_events(options, profile, events)),
        services_(services),
        output_(output),
        rows_(profile, options_, events,
              room() / (kBytesPerRow + events.size() * sizeof(RowValues)), services.workers,
              last_comms) {}

  void print(std::optional<RowData>& data) {
    if (!rows_.is_complete())
      services_.messages.warn(
          "some rows with no self time do not fit the --memory-limit, and are left out");
    if (data) return data->add(profile_, rows_, options_.columns);
    if (options_.is_hierarchy) return print_hierarchy();
    Task sorting(services_.workers, [this] {
      order_ = rows_.sorted();
      text_.emplace(profile_, options_, rows_, order_);
    });
    if (has_graphs())
      paths_.emplace(profile_, options_, rows_, room() / kBytesPerPath, services_.workers)
          .gather_all_if_they_fit();
    sorting.finish();
    if (!options_.quiet) print_heading();
    for (std::span<const u32> rest = order_; !rest.empty();) {
      const std::size_t count = paths_ ? paths_->gather_first(rest) : rest.size();
      print_rows(rest.first(count));
      rest = rest.subspan(count);
    }
    output_.write("\n\n");
  }

 private:
  // Including the overhead of the tables that number, sort and split rows and paths.
  static constexpr u64 kBytesPerRow = 128, kBytesPerPath = 128;
  static constexpr std::size_t kPartsPerWorker = 6;

  bool has_graphs() const { return options_.call_graph.style != CallGraphOptions::Style::none; }
  u64 room() const { return services_.budget.quota(quotas::kReportRows); }

  void print_hierarchy() {
    text_.emplace(profile_, options_, rows_, order_);
    if (!options_.quiet) print_heading();
    if (has_graphs()) {
      walk_hierarchy(rows_, options_, [this](const HierarchyLine& line) {
        if (line.is_leaf) order_.push_back(line.row);
      });
      paths_.emplace(profile_, options_, rows_, room() / kBytesPerPath, services_.workers);
    }
    std::size_t place = 0;
    std::size_t gathered = 0;
    walk_hierarchy(rows_, options_, [&](const HierarchyLine& line) {
      output_.write(text_->level_line(line.values, line.row, line.depth));
      if (!line.is_leaf || !paths_) return;
      if (place++ == gathered)
        gathered += paths_->gather_first(std::span(order_).subspan(gathered));
      if (paths_->has_graph(line.row))
        print_call_graph(profile_, options_, rows_, *paths_, line.row, output_);
    });
    output_.write("\n\n");
  }

  void print_rows(std::span<const u32> rows) {
    // A path of a graph takes about as long to split as this much text takes to make.
    constexpr u64 kBytesBesideName = 100, kBytesOfPath = 64;
    const auto has_graph = [this](u32 row) { return paths_ && paths_->has_graph(row); };
    std::vector<std::size_t> starts;
    const u64 row_bytes = kBytesBesideName + profile_.texts.mean_size();
    for (std::size_t at = 0, bytes = OrderedText::kPartBytes; at < rows.size(); ++at) {
      if (bytes >= OrderedText::kPartBytes) {
        starts.push_back(at);
        bytes = 0;
      }
      bytes += has_graph(rows[at]) ? 8 * row_bytes + kBytesOfPath * rows_.entry_count(rows[at])
                                   : row_bytes;
    }
    starts.push_back(rows.size());
    parts_.write(starts.size() - 1, [&](std::size_t part, TextSink& text) {
      // Rows go out in runs, each up to and with a row that has a call graph.
      for (auto rest = rows.subspan(starts[part], starts[part + 1] - starts[part]);
           !rest.empty();) {
        const auto run = rest.first(std::min<std::size_t>(
            std::ranges::find_if(rest, has_graph) - rest.begin() + 1, rest.size()));
        text_->append(run, text);
        if (has_graph(run.back()))
          print_call_graph(profile_, options_, rows_, *paths_, run.back(), text);
        rest = rest.subspan(run.size());
      }
    });
  }

  std::string title() const {
    const auto& events = rows_.events();
    const std::string names =
        formats::comma_list(events, [this](u32 event) { return profile_.event(event).name; });
    if (events.size() == 1) return fmt::format("event '{}'", names);
    return options_.forces_one_group
               ? fmt::format("events '{}'", names)
               : fmt::format("events '{} {{ {} }}'", profile_.event(events[0]).group_name, names);
  }

  void print_heading() {
    Weight total;
    for (std::size_t member = 0; member < rows_.events().size(); ++member)
      total += rows_.total(member);
    std::size_t unit = 0;
    for (; total.samples > 1000 && unit < 3; ++unit) total.samples /= 1000;
    output_.write(
        fmt::format("# Samples: {}{} of {}\n# {}: {}\n#\n{}", total.samples, " KMG"[unit],
                    formats::printable(title()),
                    options_.uses_sample_weight ? "Total weight " : "Event count (approx.)",
                    profile_.event(rows_.events()[0]).period_text(total.period), text_->heading()));
  }

  const Profile& profile_;
  ReportOptions options_;
  Services services_;
  Output& output_;
  OrderedText parts_{services_.workers, services_.budget, output_, kPartsPerWorker};
  Rows rows_;
  std::vector<u32> order_;
  std::optional<RowText> text_;
  std::optional<CallPaths> paths_;
};
}  // namespace

void print_report(const Profile& profile, const ReportOptions& options, const Services& services,
                  Output& output) {
  std::optional<RowData> data;
  if (options.format != ReportOptions::Format::text) {
    data.emplace(profile, options, output);
  } else if (!options.quiet) {
    for (const auto& note : options.notes)
      output.write(fmt::format("# {}\n", formats::printable(note)));
    output.write(fmt::format("#\n# Total Lost Samples: {}\n#\n", profile.quality.lost_samples));
  }
  std::map<u32, std::vector<u32>> sections;
  for (u32 index = 0; index < profile.totals.size(); ++index) {
    if (options.shows_event && !options.shows_event(index)) continue;
    const ProfileEvent event = profile.event(index);
    if (profile.totals[index].samples == 0 && options.skips_empty.value_or(event.is_dummy))
      continue;
    sections[options.forces_one_group ? 0 : options.groups ? event.leader : index].push_back(index);
  }
  const LastComms last_comms = Rows::last_comms_of(profile);
  std::optional<EventParts> parts;
  for (const auto& [leader, events] : sections) {
    if (options.skips_empty.value_or(true) &&
        std::ranges::none_of(events, [&](u32 event) { return profile.totals[event].samples > 0; }))
      continue;
    // Each section scans its whole profile, so if there are many, copy each small one out first.
    constexpr std::size_t kFewSections = 8;
    if (sections.size() > kFewSections && !parts) parts.emplace(profile);
    if (!parts || parts->entry_count(events) > profile.entries.size() / kFewSections) {
      SectionPrinter(profile, options, events, last_comms, services, output).print(data);
      continue;
    }
    Profile part = parts->of(events);
    const LastComms own_comms = Rows::copy_last_comms(last_comms, profile, part);
    std::vector<u32> members(events.size());
    std::iota(members.begin(), members.end(), 0);
    SectionPrinter(part, options, members, own_comms, services, output).print(data);
  }
  if (data) data->finish();
}

}  // namespace pipex::pipeline
