#include "cli/report_layout.h"

#include <fmt/core.h>
#include <algorithm>

#include "cli/values.h"
#include "formats/text/lines.h"
#include "pipeline/io/pager.h"
#include "pipeline/recording/switch_sources.h"

namespace pipex::cli {

using pipeline::Column;
using pipeline::Detail;
using pipeline::FramePart;
using Style = pipeline::CallGraphOptions::Style;

namespace {
void add_columns(std::vector<const Column*>& to, const std::vector<const Column*>& more) {
  for (const Column* column : more) {
    if (!contains(to, column)) to.push_back(column);
  }
}

const char* children_column_of(const ReportLayout::Contents& contents) {
  return contents.is_latency ? "latency_children" : "overhead_children";
}

Flags::Apply into_key_list(std::string& list) {
  return [&list](const std::string& value) {
    if (formats::split(value, ", +").empty()) throw std::runtime_error("the list is empty");
    list = value;
  };
}
}  // namespace

ReportLayout::Contents::Contents(const Source& source, pipeline::Weighing weighing)
    : is_latency(weighing == pipeline::Weighing::latency) {
  namespace field = formats::field;
  if (source.recording == nullptr) {
    lacks = {Detail::cpu,      Detail::trace,       Detail::weight,         Detail::data_address,
             Detail::branches, Detail::sample_keys, Detail::symbol_extents, Detail::parallelism,
             Detail::wakers};
    is_recording = false;
    has_labels = source.holds(Source::Holds::labels);
    if (!source.holds(Source::Holds::threads)) lacks |= Detail::thread;
    if (!source.holds(Source::Holds::lines)) lacks |= Detail::lines;
    return;
  }
  const pipeline::Recording& recording = *source.recording;
  has_callchains = recording.has_callchains();
  has_states = weighs_waits(weighing);
  has_wake_ups = pipeline::SwitchSources(recording).has(pipeline::SwitchSources::Role::wake_up);
  if (weighing != pipeline::Weighing::periods) {
    lacks = Detail::trace;
    return;
  }
  has_groups = recording.features().contains(formats::feature::kGroups);
  counts_branches = recording.has_branch_stacks();
  trace_fields = ReportKeys::trace_fields_of(recording);
  has_only_tracepoints =
      std::ranges::all_of(recording.events(), [](const pipeline::EventType& event) {
        return event.attr.is_dummy() || event.attr.has_trace_data();
      });
  for (const u64 wanted : {field::kBranchStack, field::kAddr, field::kWeight, field::kWeightStruct,
                           field::kDataSource, field::kCgroup})
    sample_fields |= recording.samples_any(wanted) ? wanted : 0;
}

ReportLayout::Contents ReportLayout::Contents::after(const Contents& first) const {
  Contents contents = *this;
  contents.counts_branches = first.counts_branches;
  contents.has_only_tracepoints = first.has_only_tracepoints;
  contents.trace_fields = first.trace_fields;
  return contents;
}

ReportLayout::ReportLayout(Flags& flags) {
  add_row_flags(flags);
  add_column_flags(flags);
  graphs_.add_to(flags);
}

void ReportLayout::add_row_flags(Flags& flags) {
  const Flags::Group group(flags, "Rows");
  flags.add_value('s', "sort", "KEYS",
                  "group and sort rows by these keys: " + pipeline::column_names() +
                      ", or a tracepoint's field",
                  into_key_list(keys_));
  flags.add_negatable(0, "children",
                      "include callees in each function's total (default with callchains)",
                      "show only each function's own samples", children_);
  flags.add_negatable('H', "hierarchy", "nest rows, with one level for each sort key",
                      "show one column for each sort key", given_.is_hierarchy);
  flags.add_value(0, "percent-limit", "PCT",
                  "leave out rows and call graph branches below this percentage",
                  parsed_into(given_.least_percent, parse_percent));
  flags.add_value(0, "percentage", "KIND",
                  "absolute: shares are of all samples (default); relative: of the selected ones",
                  [this](const std::string& value) {
                    given_.is_relative = parse_choice(value, {"absolute", "relative"}) == 1;
                  });
  flags.add_switch('U', "hide-unresolved", "leave out samples and callers that have no name",
                   hides_unnamed_);
  flags.add_negatable('b', "branch-stack", "a row for each branch (default with branch stacks)",
                      "a row for each sampled function", branches_);
  flags.add_switch(0, "mem-mode", "a row for each memory access, weighted by its latency", [this] {
    given_.uses_sample_weight = true;
    columns_.show_data_offsets();
  });
  flags.add_negatable(0, "group", "show events side by side (default for recorded groups)",
                      "a section for each event", groups_);
  flags.add_negatable(0, "skip-empty", "leave out events with no samples, in groups too",
                      "show events with no samples too", given_.skips_empty);
  columns_.add_flags_to(flags);
}

void ReportLayout::add_column_flags(Flags& flags) {
  const Flags::Group group(flags, "Columns");
  flags.add_value('F', "fields", "KEYS", "the columns, in their order", into_key_list(fields_));
  flags.add_switch('n', "show-nr-samples", "add a column with the number of samples",
                   shows_samples_);
  flags.add_switch(0, "show-total-period", "add a column with the sum of periods", shows_periods_);
  flags.add_switch(0, "show-cpu-utilization", "add columns for the kernel and user-space shares",
                   shows_modes_);
  flags.add_switch(0, "showcpuutilization", "", shows_modes_);
  flags.add_value('w', "column-widths", "LIST",
                  "the width of each column, or 0; longer names are cut",
                  [this](const std::string& value) {
                    constexpr u64 kWidest = 4096;
                    given_.widths.clear();
                    for (const std::string_view width : formats::split(value, ",")) {
                      if (parse_count(width) > kWidest)
                        throw std::runtime_error(fmt::format("{} is over {}", width, kWidest));
                      given_.widths.push_back(static_cast<u32>(parse_count(width)));
                    }
                  });
  flags.add_value('t', "field-separator", "TEXT", "separate columns with this", given_.separator);
  flags.add_value(0, "format", "NAME",
                  "text (default), or json or csv with plain names and numbers",
                  [this](const std::string& value) {
                    given_.format = static_cast<pipeline::ReportOptions::Format>(
                        parse_choice(value, {"text", "json", "csv"}));
                  });
  flags.add_value(
      0, "stdio-color", "WHEN", "always, never or auto",
      [this](const std::string& value) {
        const std::size_t choice =
            value.empty() ? 0 : parse_choice(value, {"always", "never", "auto"});
        colour_ = choice == 2 ? std::nullopt : std::optional(choice == 0);
      },
      Flag::Takes::optional_value);
}

void ReportLayout::check_flags() const {
  if (given_.is_hierarchy && !fields_.empty())
    throw std::runtime_error("--hierarchy cannot be used with -F; choose its levels with -s");
  if (given_.uses_sample_weight && branches_.value_or(false))
    throw std::runtime_error("only one of --mem-mode and -b can be given");
  if (is_data() && (given_.is_hierarchy || !given_.separator.empty() || !given_.widths.empty() ||
                    graphs_.is_asked_for || groups_.value_or(false)))
    throw std::runtime_error(
        "json and csv are flat tables, and cannot be used with -H, -t, -w, -g or --group; `pipex "
        "export` writes stacks");
}

bool ReportLayout::names_key(std::string_view name) const {
  const std::string list = keys_ + ',' + fields_;
  return contains(formats::split(list, ", +"), name);
}

ReportLayout::Columns ReportLayout::columns_named(std::string_view list, const Contents& contents) {
  Columns columns;
  for (const auto name : formats::split(list, ", +")) {
    Columns named = columns_.named(name, contents.trace_fields);
    if (contents.is_latency) std::ranges::transform(named, named.begin(), pipeline::for_latency);
    add_columns(columns, named);
  }
  return columns;
}

ReportLayout::Columns ReportLayout::sort_keys(const Contents& contents, bool by_branch) {
  const bool has_defaults = keys_.empty() ? adds_to_default_fields() : keys_.starts_with('+');
  const char* of_tracepoints = columns_.shows_raw_fields() ? "trace_fields" : "trace";
  const char* defaults = given_.uses_sample_weight
                             ? "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,"
                               "blocked,local_ins_lat,local_p_stage_cyc"
                         : by_branch ? "comm,dso_from,symbol_from,symbol_to,cycles"
                         : contents.has_only_tracepoints ? of_tracepoints
                                                         : "comm,dso,symbol";
  return columns_named(fmt::format("{},{},{}", has_defaults ? defaults : "", keys_,
                                   columns_.has_parent_pattern() ? "parent" : ""),
                       contents);
}

void ReportLayout::arrange_columns(const Contents& contents, const Columns& keys,
                                   const pipeline::Selection& selection,
                                   pipeline::ReportOptions& options) {
  const bool has_all_counts = is_data() && adds_to_default_fields();
  const Columns counts =
      columns_named(fmt::format("{},{},{}", shows_modes_ ? "overhead_sys,overhead_us" : "",
                                shows_samples_ || has_all_counts ? "sample" : "",
                                shows_periods_ || has_all_counts ? "period" : ""),
                    contents);
  if (adds_to_default_fields()) {
    // A file of latency does not hold the CPU time.
    options.columns =
        columns_named(fmt::format("{},{},{}", options.children ? children_column_of(contents) : "",
                                  contents.is_latency ? "latency" : "",
                                  !contents.is_latency || contents.is_recording ? "overhead" : ""),
                      contents);
    options.order = options.columns;
    add_columns(options.columns, counts);
  }
  for (Columns* list : {&options.columns, &options.order}) {
    add_columns(*list, columns_named(fields_, contents));
    if (list == &options.columns) add_columns(*list, counts);
    add_columns(*list, keys);
  }
  if (options.is_hierarchy)
    std::stable_partition(options.columns.begin(), options.columns.end(),
                          std::not_fn(&Column::is_key));
  if (!adds_to_default_fields() || options.is_hierarchy || is_data()) return;
  // If the selection allows only one value in a column, print it once in the header instead.
  for (const auto& [name, values] : {std::pair("comm", &selection.comms),
                                     {"dso", &selection.dsos},
                                     {"symbol", &selection.symbols}}) {
    if (values->size() != 1 || std::ranges::count_if(options.columns, &Column::is_key) < 2)
      continue;
    if (std::erase(options.columns, pipeline::find_column(name)) > 0)
      options.notes.push_back(fmt::format("{}: {}", name, *values->begin()));
  }
}

std::string ReportLayout::refusal_of(const Contents& contents, const Shape& shape,
                                     bool by_branch) const {
  namespace field = formats::field;
  const auto lacks = [&contents](u64 fields) { return (contents.sample_fields & fields) == 0; };
  if (by_branch && lacks(field::kBranchStack))
    return "-b needs branch stacks; record with -b or -j";
  if (graphs_.is_asked_for && !contents.has_callchains)
    return "-g needs callchains; record with -g or --call-graph";
  if (given_.uses_sample_weight && lacks(field::kDataSource))
    return "--mem-mode needs samples with a data source; record with -d, or with perf mem record";
  Columns columns = shape.options.order;
  add_columns(columns, shape.options.columns);
  for (const Column* column : columns) {
    const auto is_among = [column](std::initializer_list<std::string_view> names) {
      return !column->is_trace_field && contains(names, column->name);
    };
    const auto needs = [column](const char* what) {
      return fmt::format("the key '{}' needs {}", column->name, what);
    };
    if (column->details.has(Detail::sample_labels) && !contents.has_labels)
      return needs("a pprof file or ClickHouse");
    if (column->details.has_any(contents.lacks) && !column->details.has(Detail::sample_labels))
      return needs("a recording");
    if (is_among({"overhead_sys", "overhead_us"}) && contents.lacks.has(Detail::thread))
      return "the kernel and user-space shares need a recording or a pprof file";
    if (column->value == &pipeline::RowValues::children &&
        column->name != children_column_of(contents))
      return contents.is_latency ? "with --latency, the column with callees is latency_children"
                                 : needs("--latency");
    if (column->details.has(Detail::parallelism) && (contents.has_states || by_branch))
      return needs("samples of running threads, and so none of --wall, --off-cpu and -b");
    if (is_among({"waker"}) && !contents.has_wake_ups)
      return needs(
          "the stacks of wake-ups, which only root may record; use `sudo pipex record --wall`, or "
          "add `-e sched:sched_waking` to perf's events");
    if (is_among({"state", "waker"}) && !contents.has_states) return needs("--off-cpu or --wall");
    if (column->details.has(Detail::branches) && !by_branch) return needs("branch stacks, and -b");
    if (is_among({"cgroup"}) && lacks(field::kCgroup))
      return needs("a recording with --all-cgroups, and neither --wall nor --off-cpu");
    if (is_among({"mem", "snoop", "tlb", "locked", "blocked"}) && lacks(field::kDataSource))
      return needs("a recording with -d");
  }
  if (shape.sample_keys.any() && !contents.is_recording) return "-x and -U need a recording";
  if (shape.sample_keys.looks_at_stacks() && !contents.has_callchains)
    return "the sort key 'parent' needs callchains; record with -g or --call-graph";
  if ((shape.details.has(Detail::data_address) && lacks(field::kAddr)) ||
      (shape.details.has(Detail::weight) && lacks(field::kWeight | field::kWeightStruct) &&
       !given_.uses_sample_weight))
    return "a sort key needs data addresses or weights; record with -d or -W";
  return "";
}

pipeline::PeekOptions ReportLayout::for_peek(const formats::Pattern& pattern, bool quiet) const {
  if (!keys_.empty() || !fields_.empty() || !given_.separator.empty() || graphs_.is_asked_for ||
      graphs_.callers_first || branches_.value_or(false) || groups_.value_or(false) ||
      shows_periods_)
    throw std::runtime_error(
        "--peek cannot be used with -s, -F, -t, -g, -G, -b, --group or --show-total-period");
  if (given_.is_hierarchy || given_.is_relative || given_.uses_sample_weight ||
      !given_.widths.empty() || is_data() || shows_modes_ || hides_unnamed_ ||
      columns_.has_parent_pattern() || columns_.sample_keys().any())
    throw std::runtime_error(
        "--peek cannot be used with -H, -p, -x, -U, -w, --format, --mem-mode, --percentage or "
        "--show-cpu-utilization");
  return {pattern, given_.least_percent, shows_samples_, quiet};
}

ReportLayout::Shape ReportLayout::shape_for(const Contents& contents,
                                            const pipeline::Selection& selection) {
  check_flags();
  const bool by_branch = branches_.value_or(contents.counts_branches && !given_.uses_sample_weight);
  Shape shape{given_};
  auto& options = shape.options;
  const bool has_stacks = contents.has_callchains && !by_branch;
  const bool may_have_children =
      has_stacks && children_.value_or(true) && !given_.is_hierarchy && !given_.uses_sample_weight;
  options.children =
      may_have_children && (adds_to_default_fields() || children_.has_value() ||
                            contains(columns_named(fields_, contents),
                                     pipeline::find_column(children_column_of(contents))));
  if (options.children) options.shown_symbols = selection;
  options.call_graph = graphs_.graph;
  options.call_graph.callers_first = graphs_.callers_first.value_or(
      options.children || (given_.is_hierarchy && children_.value_or(true)));
  if (!has_stacks || is_data()) options.call_graph.style = Style::none;
  if (options.least_percent > 0 && !graphs_.has_threshold)
    options.call_graph.least_percent = options.least_percent;
  if (columns_.shows_directories() && options.call_graph.frame_parts.has(FramePart::line))
    options.call_graph.frame_parts |= FramePart::directory;
  options.groups = groups_.value_or(!is_data());
  options.forces_one_group = groups_.value_or(false) && !contents.has_groups;
  options.colour = colour_.value_or(pipeline::may_use_colour());
  arrange_columns(contents, sort_keys(contents, by_branch), selection, options);

  shape.sample_keys = columns_.sample_keys();
  shape.sample_keys.takes_outermost_parent = options.call_graph.callers_first;
  shape.sample_keys.needs_name = hides_unnamed_;
  shape.sample_keys.uses_sample_weight = given_.uses_sample_weight;
  for (const Column* column : options.order) shape.details |= column->details;
  shape.refusal = refusal_of(contents, shape, by_branch);
  if (by_branch) shape.details |= Detail::branches;
  if (options.children || options.call_graph.style != Style::none) shape.details |= Detail::stacks;
  if (options.call_graph.style != Style::none &&
      options.call_graph.frame_parts != pipeline::FrameParts(FramePart::function))
    shape.details |= {Detail::addresses, Detail::lines};
  return shape;
}

}  // namespace pipex::cli
