#include "stages/commands/report_layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text/numbers.h"
#include "stages/commands/values.h"

namespace pipex::commands {
using pipeline::Column;
using pipeline::Detail;
using pipeline::FramePart;
using Style = pipeline::CallGraphOptions::Style;

namespace {
void add_columns(std::vector<const Column*>& to, const std::vector<const Column*>& more) {
  for (const Column* column : more) {
    if (std::ranges::find(to, column) == to.end()) to.push_back(column);
  }
}

std::vector<const Column*> columns_named(std::string_view list) {
  std::vector<const Column*> columns;
  for (const auto name : formats::split(list, ", +")) {
    const Column* column = pipeline::find_column(name);
    if (column == nullptr)
      throw std::runtime_error(
          fmt::format("pipex has no key '{}'; it has {}", name, pipeline::column_names()));
    add_columns(columns, {column});
  }
  if (columns.empty()) throw std::runtime_error("the list is empty");
  return columns;
}
}  // namespace

ReportLayout::Contents::Contents(const Source& source, pipeline::Weighing weighing) {
  namespace field = formats::field;
  if (source.recording == nullptr) {
    lacks = {Detail::cpu, Detail::trace, Detail::weight, Detail::data_address, Detail::branches};
    if (source.kind == Source::Kind::folded) lacks |= {Detail::thread, Detail::lines};
    return;
  }
  const pipeline::Recording& recording = *source.recording;
  has_callchains = recording.has_callchains();
  has_states = weighing != pipeline::Weighing::periods;
  if (has_states) {
    lacks = Detail::trace;
    return;
  }
  has_groups = recording.features().contains(formats::feature::kGroups);
  counts_branches = recording.has_branch_stacks();
  has_only_tracepoints =
      std::ranges::all_of(recording.events(), [](const pipeline::EventType& event) {
        return event.attr.is_dummy() ||
               (event.attr.get(formats::Attr::kType) == formats::Attr::kTracepoint &&
                event.attr.samples(field::kRaw));
      });
  for (const u64 wanted : {field::kBranchStack, field::kAddr, field::kWeight, field::kWeightStruct})
    sample_fields |= recording.samples_any(wanted) ? wanted : 0;
}

ReportLayout::Contents ReportLayout::Contents::after(const Contents& first) const {
  Contents contents = *this;
  contents.counts_branches = first.counts_branches;
  contents.has_only_tracepoints = first.has_only_tracepoints;
  return contents;
}

ReportLayout::ReportLayout(Flags& flags) {
  flags.add_value('s', "sort", "KEYS", "what makes a row: " + pipeline::column_names(),
                  [this](const std::string& value) {
                    keys_ = columns_named(value);
                    adds_to_default_keys_ = value.starts_with('+');
                  });
  flags.add_value('F', "fields", "KEYS", "the columns, in their order",
                  [this](const std::string& value) {
                    fields_ = columns_named(value);
                    adds_to_default_fields_ = value.starts_with('+');
                  });
  flags.add_switch('n', "show-nr-samples", "add a column with the number of samples",
                   [this] { counts_.insert(counts_.begin(), pipeline::find_column("sample")); });
  flags.add_switch(0, "show-total-period", "add a column with the sum of periods",
                   [this] { counts_.push_back(pipeline::find_column("period")); });
  flags.add_value('t', "field-separator", "TEXT", "separate columns with this", given_.separator);
  flags.add_value(
      'g', "call-graph", "[LIST]",
      "graph|fractal|flat|folded|none, a threshold, caller|callee, function|address|srcline, "
      "percent|period|count",
      [this](const std::string& value) { set_call_graph(value); }, Flag::Takes::optional_value);
  flags.add_switch('G', "inverted", "start call graphs at the callers",
                   [this] { callers_first_ = true; });
  flags.add_choice(0, "children", "add each function's callees to it (default with callchains)",
                   "show only each function's own samples",
                   [this](bool wanted) { children_ = wanted; });
  flags.add_choice('b', "branch-stack", "a row for each branch (default with branch stacks)",
                   "a row for each sampled function", [this](bool wanted) { branches_ = wanted; });
  flags.add_choice(0, "group", "show events side by side (default for recorded groups)",
                   "a section for each event", [this](bool wanted) { groups_ = wanted; });
  flags.add_value(
      0, "percent-limit", "PCT", "leave out smaller rows and branches of call graphs",
      [this](const std::string& value) { given_.least_percent = parse_percent(value); });
  flags.add_value(
      0, "stdio-color", "WHEN", "always, never or auto",
      [this](const std::string& value) {
        if (value != "always" && value != "never" && value != "auto" && !value.empty())
          throw std::runtime_error(fmt::format("'{}' is not always, never or auto", value));
        colour_ = value == "auto" ? std::nullopt : std::optional(value != "never");
      },
      Flag::Takes::optional_value);
}

void ReportLayout::set_call_graph(std::string_view list) {
  using Value = pipeline::CallGraphOptions::Value;
  auto& graph = given_.call_graph;
  const std::vector<std::pair<std::string_view, std::function<void()>>> words{
      {"none", [&] { graph.style = Style::none; }},
      {"graph", [&] { graph.style = Style::graph; }},
      {"flat", [&] { graph.style = Style::flat; }},
      {"fractal", [&] { graph.style = Style::fractal; }},
      {"folded", [&] { graph.style = Style::folded; }},
      {"caller", [&] { callers_first_ = true; }},
      {"callee", [&] { callers_first_ = false; }},
      {"function", [&] { graph.frame_parts = FramePart::function; }},
      {"address",
       [&] {
         graph.frame_parts = {FramePart::function, FramePart::address, FramePart::line};
       }},
      {"srcline",
       [&] {
         graph.frame_parts = {FramePart::function, FramePart::line};
       }},
      {"percent", [&] { graph.value = Value::percent; }},
      {"period", [&] { graph.value = Value::period; }},
      {"count", [&] { graph.value = Value::count; }},
  };
  for (bool follows_threshold = false; const auto word : formats::split(list, ",")) {
    const auto known = std::ranges::find_if(
        words, [word](const auto& entry) { return entry.first.starts_with(word); });
    if (known != words.end()) {
      known->second();
    } else if (!formats::parse_amount(word)) {
      throw std::runtime_error(fmt::format("'{}' is not a call graph setting", word));
    } else if (follows_threshold) {
      graph.most_entries = static_cast<u32>(parse_count(word));
    } else {
      graph.least_percent = parse_percent(word);
      has_threshold_ = follows_threshold = true;
    }
  }
  asks_for_call_graph_ = graph.style != Style::none;
}

ReportLayout::Columns ReportLayout::sort_keys(const Contents& contents, bool by_branch) const {
  if ((!keys_.empty() && !adds_to_default_keys_) || (keys_.empty() && !adds_to_default_fields_))
    return keys_;

  Columns keys = columns_named(by_branch ? "comm,dso_from,symbol_from,symbol_to,cycles"
                               : contents.has_only_tracepoints ? "trace"
                                                               : "comm,dso,symbol");
  add_columns(keys, keys_);
  return keys;
}

void ReportLayout::arrange_columns(const Columns& keys, const pipeline::Selection& selection,
                                   pipeline::ReportOptions& options) const {
  if (adds_to_default_fields_) {
    options.columns = columns_named(options.children ? "overhead_children,overhead" : "overhead");
    options.order = options.columns;
    add_columns(options.columns, counts_);
  }
  for (Columns* list : {&options.columns, &options.order}) {
    add_columns(*list, fields_);
    if (list == &options.columns) add_columns(*list, counts_);
    add_columns(*list, keys);
  }
  // A column that a selection leaves one value in is said once at the top.
  for (const auto& [name, values] : {std::pair("comm", &selection.comms),
                                     {"dso", &selection.dsos},
                                     {"symbol", &selection.symbols}}) {
    if (!adds_to_default_fields_ || values->size() != 1 ||
        std::ranges::count_if(options.columns, &Column::is_key) < 2)
      continue;
    if (std::erase(options.columns, pipeline::find_column(name)) > 0)
      options.notes.push_back(fmt::format("{}: {}", name, *values->begin()));
  }
}

std::string ReportLayout::refusal_of(const Contents& contents, const Columns& keys,
                                     bool by_branch) const {
  namespace field = formats::field;
  if (by_branch && (contents.sample_fields & field::kBranchStack) == 0)
    return "-b needs branch stacks; record with -b or -j";
  if (asks_for_call_graph_ && !contents.has_callchains)
    return "-g needs callchains; record with -g or --call-graph";
  pipeline::Details details;
  for (const Column* column : keys) {
    if (column->details.has_any(contents.lacks))
      return fmt::format("the key '{}' needs a recording", column->name);
    if (column->name == "state" && !contents.has_states)
      return "the key 'state' needs --off-cpu or --wall";
    if (column->details.has(Detail::branches) && !by_branch)
      return fmt::format("the key '{}' needs branch stacks, and -b", column->name);
    details |= column->details;
  }
  if ((details.has(Detail::data_address) && (contents.sample_fields & field::kAddr) == 0) ||
      (details.has(Detail::weight) &&
       (contents.sample_fields & (field::kWeight | field::kWeightStruct)) == 0))
    return "a sort key needs data addresses or weights; record with -d or -W";
  return "";
}

pipeline::PeekOptions ReportLayout::for_peek(const formats::Pattern& pattern, bool quiet) const {
  const auto has_count = [this](const char* name) {
    return std::ranges::count(counts_, pipeline::find_column(name)) > 0;
  };
  if (!keys_.empty() || !fields_.empty() || !given_.separator.empty() || asks_for_call_graph_ ||
      callers_first_ || branches_.value_or(false) || groups_.value_or(false) || has_count("period"))
    throw std::runtime_error(
        "--peek has its own layout, and takes none of -s, -F, -t, -g, -G, -b, --group and "
        "--show-total-period");
  return {pattern, given_.least_percent, has_count("sample"), quiet};
}

ReportLayout::Shape ReportLayout::shape_for(const Contents& contents,
                                            const pipeline::Selection& selection) const {
  const bool by_branch = branches_.value_or(contents.counts_branches);
  Shape shape{given_};
  auto& options = shape.options;
  const bool has_stacks = contents.has_callchains && !by_branch;
  const bool lists_children =
      std::ranges::find(fields_, pipeline::find_column("overhead_children")) != fields_.end();
  options.children = has_stacks && children_.value_or(true) &&
                     (adds_to_default_fields_ || lists_children || children_.has_value());
  if (options.children) options.shown_places = selection;
  options.call_graph.callers_first = callers_first_.value_or(options.children);
  if (!has_stacks) options.call_graph.style = Style::none;
  if (options.least_percent > 0 && !has_threshold_)
    options.call_graph.least_percent = options.least_percent;
  options.groups = groups_.value_or(true);
  options.forces_one_group = groups_.value_or(false) && !contents.has_groups;
  options.colour = colour_.value_or(::isatty(STDOUT_FILENO) != 0 &&
                                    pipeline::environment_value("NO_COLOR").empty() &&
                                    pipeline::environment_value("TERM") != "dumb");
  arrange_columns(sort_keys(contents, by_branch), selection, options);

  shape.refusal = refusal_of(contents, options.order, by_branch);
  for (const Column* column : options.order) shape.details |= column->details;
  if (by_branch) shape.details |= Detail::branches;
  if (options.children || options.call_graph.style != Style::none) shape.details |= Detail::stacks;
  if (options.call_graph.style != Style::none &&
      options.call_graph.frame_parts != pipeline::FrameParts(FramePart::function))
    shape.details |= {Detail::addresses, Detail::lines};
  return shape;
}
}  // namespace pipex::commands
