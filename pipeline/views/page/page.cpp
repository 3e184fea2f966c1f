#include "pipeline/views/page/page.h"

#include <fmt/compile.h>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <numeric>

#include "formats/text/escape.h"
#include "formats/text/json_writer.h"
#include "formats/text/runtime_names.h"
#include "formats/text/short_name.h"
#include "pipeline/core/embedded_files.h"
#include "pipeline/core/keyed_sort.h"

namespace pipex::pipeline {

namespace {
using enum CallTree::Side;

using formats::JsonWriter;

// Escapes '<', so that no string can close the <script> element that holds the JSON.
std::string for_script(const std::string& json) {
  return boost::replace_all_copy(json, "<", "\\u003c");
}
std::string take_for_script(JsonWriter& json) { return for_script(json.take()); }

void append_item(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ",").append(item);
}

std::string cut_name(std::string_view name) {
  constexpr std::size_t kLongestName = 16 * kKiB;
  return name.size() <= kLongestName ? std::string(name)
                                     : std::string(name.substr(0, kLongestName)) + "...";
}
}  // namespace

class Page::ViewWriter {
 public:
  ViewWriter(Page& page, const RankedView& view)
      : page_(page), view_(view), tree_(view.tree), numbers_(tree_.names().size()) {}

  std::string write(u64 room) {
    constexpr std::array kKinds{"all", "command", "thread"};
    const std::string rows = write_functions(room / 5 * 3);
    const std::string frames = write_frames(room);
    const auto worth_on = [this](CallTree::Side side) {
      return view_.worth[side] * static_cast<double>(view_.unit);
    };
    JsonWriter json;
    json.begin_object().field("kind", kKinds.at(static_cast<std::size_t>(view_.kind)));
    json.field("name", cut_name(view_.name)).field("samples", view_.totals[kAfter][0].samples);
    json.key("worth").list(std::array{worth_on(kBefore), worth_on(kAfter)});
    std::string text = take_for_script(json.key("rows").begin_array()) + rows;
    text += json.end_array().key("frames").begin_array().take() + frames;
    return text += json.end_array().end_object().take();
  }

  Placement placement;  // Once it is written.

 private:
  using Sides = std::array<Weight, 2>;

  Sides total_of(CallTree::NodeId node) const {
    return {view_.totals[kBefore][node], view_.totals[kAfter][node]};
  }
  std::string figures(const Sides& total, const Sides& self) const {
    std::string text;
    const auto add = [&](u64 with_callees, u64 alone) {
      text += fmt::format(FMT_COMPILE(",{},{}"), with_callees / view_.unit, alone / view_.unit);
    };
    const bool has_waits = page_.heading_.has_waits;
    if (page_.heading_.write_findings || has_waits)
      add(total[kBefore].period, self[kBefore].period);
    if (has_waits)
      add(CallTree::preempted_part(total[CallTree::kWaiting]),
          CallTree::preempted_part(self[CallTree::kWaiting]));
    add(total[kAfter].period, self[kAfter].period);
    return text;
  }
  std::string row_text(u32 number, const FunctionTable::Row& row) const {
    return fmt::format(FMT_COMPILE("{},{}{}"), number, row.self[kAfter].samples,
                       figures(row.total, row.self));
  }

  std::string write_functions(u64 room) {
    std::vector<bool> is_in_kernel(numbers_.size());
    for (CallTree::NodeId node = 1; node < tree_.size(); ++node) {
      if (tree_.weights(node).is_in_kernel) is_in_kernel[tree_[node].name] = true;
    }
    const auto& rows = view_.functions.rows();
    std::string text;
    FunctionTable::Row small;
    for (const StringId id : view_.function_order) {
      if (bytes_ > room) {
        for (const auto side : {kBefore, kAfter})
          small.total[side] = small.self[side] += rows[id].self[side];
        continue;
      }
      const std::string_view name = view_.functions.names()[id];
      const StringId in_tree = tree_.names().find(name).value_or(0);
      numbers_[in_tree] = page_.number_of_function(name, is_in_kernel[in_tree], bytes_);
      append(text, row_text(numbers_[in_tree], rows[id]));
    }
    if (page_.share_of(view_, small.self) > 0) append(text, row_text(kSmall, small));
    return text;
  }

  std::string write_frames(u64 room) {
    constexpr u32 kLeftOut = ~u32{0};
    const CallTree::NodeId top = view_.top;
    std::vector<u32> places(tree_.size(), kLeftOut);
    places[top] = places[0] = 0;
    placement.frames = {{0, 0}};
    std::string text = "0,0" + figures(total_of(top), tree_.weights(top).self);
    for (const CallTree::NodeId node : view_.frame_order) {
      if (bytes_ > room) break;
      const auto [caller, name] = tree_[node];
      const bool is_command = tree_.weights(node).is_command;
      if (places[caller] == kLeftOut || (!is_command && numbers_[name] == 0)) continue;
      const u32 number = is_command
                             ? page_.number_of(tree_.names()[name], NameKind::command, bytes_)
                             : numbers_[name];
      append(text, fmt::format(FMT_COMPILE("{},{}{}{}"), places[caller],
                               tree_.weights(node).is_inlined ? "-" : "", number,
                               figures(total_of(node), tree_.weights(node).self)));
      places[node] = static_cast<u32>(placement.frames.size());
      placement.frames.push_back({places[caller], is_command ? kSmall : number});
    }
    for (CallTree::NodeId node = 0; node < tree_.size(); ++node) {
      const auto [caller, name] = tree_[node];
      placement.nodes.push_back(
          places[node] != kLeftOut
              ? std::pair(places[node], StackSeries::kNone)
              : std::pair(placement.nodes[caller].first, std::max(numbers_[name], kSmall)));
    }
    return text;
  }
  void append(std::string& list, const std::string& item) {
    append_item(list, item);
    bytes_ += item.size() + 1;
  }

  Page& page_;
  const RankedView& view_;
  const CallTree& tree_;
  std::vector<u32> numbers_;  // In the page, of the tree's functions. Zero if it is left out.
  u64 bytes_ = 0;
};

Page::Page(Heading heading)
    : heading_(std::move(heading)), names_(R"(["all"],["[small]"])"), kinds_("oo") {
  keys_.intern("o[small]");
}

std::optional<u32> Page::find_function(std::string_view name) const {
  return keys_.find('f' + cut_name(name));
}

u32 Page::number_of(std::string_view name, NameKind kind, u64& bytes) {
  const std::string text = cut_name(name);
  const u32 number = keys_.intern((kind == NameKind::command ? 'c' : 'f') + text);
  if (number < kinds_.size()) return number;
  kinds_ += static_cast<char>(kind);
  const formats::NameParts parts(text);
  const bool is_whole = kind == NameKind::command || parts.own == text;
  const std::string item = take_for_script(
      JsonWriter().list(is_whole ? std::vector{text} : std::vector{text, parts.own, parts.scope}));
  append_item(names_, item);
  bytes += item.size() + 2;
  return number;
}

u32 Page::number_of_function(std::string_view name, bool is_in_kernel, u64& bytes) {
  return number_of(name,
                   name.starts_with('[')                ? NameKind::other
                   : is_in_kernel                       ? NameKind::kernel
                   : formats::is_runtime_function(name) ? NameKind::runtime
                                                        : NameKind::user,
                   bytes);
}

float Page::share_of(const RankedView& view, const std::array<Weight, 2>& weights) const {
  const auto on = [&](CallTree::Side side) {
    return static_cast<float>(weights[side].period) /
           static_cast<float>(std::max<u64>(view.totals[side][0].period, 1));
  };
  return heading_.write_findings ? std::max(on(kBefore), on(kAfter)) : on(kAfter);
}

Page::RankedView Page::rank(const View& view) const {
  const CallTree& tree = view.tree;
  const std::vector<FunctionTable::Row>& rows = view.functions.rows();
  RankedView ranked{view, {tree.totals(kBefore), tree.totals(kAfter)}};
  const auto divide = [&](const std::array<Weight, 2>& weights) {
    const u64 preempted =
        heading_.has_waits ? CallTree::preempted_part(weights[CallTree::kWaiting]) : 0;
    for (const u64 period : {weights[kBefore].period, weights[kAfter].period, preempted}) {
      if (period != 0 && (ranked.unit == 0 || period % ranked.unit != 0))
        ranked.unit = std::gcd(ranked.unit, period);
    }
  };
  for (CallTree::NodeId node = 0; node < tree.size(); ++node) divide(tree.weights(node).self);
  for (const FunctionTable::Row& row : rows) {
    divide(row.self);
    divide(row.total);
  }
  ranked.unit = std::max<u64>(ranked.unit, 1);

  ranked.function_order.resize(rows.size() - 1);
  std::iota(ranked.function_order.begin(), ranked.function_order.end(), 1);
  std::ranges::sort(ranked.function_order, {}, [&](StringId id) {
    return std::pair(-share_of(ranked, rows[id].total), view.functions.names()[id]);
  });

  // If all samples are of one command, use that command as the root.
  const auto& [before, after] = ranked.totals;
  const bool is_lone = tree.size() > 1 && tree.weights(1).is_command &&
                       before[1].period == before[0].period && after[1].period == after[0].period;
  ranked.top = is_lone ? 1 : 0;
  // The heaviest first, so that each comes after its caller. Such floats sort as their bits do.
  const auto bits_of = [&](CallTree::NodeId node) {
    return std::bit_cast<u32>(
        share_of(ranked, {ranked.totals[kBefore][node], ranked.totals[kAfter][node]}));
  };
  for (CallTree::NodeId node = ranked.top + 1; node < tree.size(); ++node) {
    if (bits_of(node) != 0) ranked.frame_order.push_back(node);
  }
  sort_by_keys(ranked.frame_order, {[&bits_of](CallTree::NodeId node) { return ~bits_of(node); }});
  return ranked;
}

Page::Placement Page::add(const RankedView& view, u64 bytes) {
  ViewWriter writer(*this, view);
  append_item(views_, writer.write(bytes));
  return std::move(writer.placement);
}

void Page::set_timeline(const std::string& json) { timeline_ = for_script(json); }

void Page::add_remark(std::string_view function, const std::string& remark) {
  if (const auto number = find_function(function);
      number && !remark.empty() && remarks_.size() < kSourceBytes)
    append_item(remarks_, take_for_script(
                              JsonWriter().begin_array().value(*number).value(remark).end_array()));
}

void Page::add_trends(std::string_view function, const std::array<Trend, 2>& by_scope) {
  if (by_scope == std::array{Trend::none, Trend::none}) return;
  if (const auto number = find_function(function))
    append_item(trends_, fmt::format("[{},[{},{}]]", *number, static_cast<int>(by_scope[kSelf]),
                                     static_cast<int>(by_scope[kWithCallees])));
}

bool Page::add_source(std::size_t view, std::string_view function, std::string_view file,
                      const std::vector<ShownLine>& lines) {
  const auto number = find_function(function);
  if (!number) return true;
  JsonWriter json;
  json.begin_object().field("view", view).field("name", *number).field("file", cut_name(file));
  json.key("lines").begin_array();
  for (const ShownLine& line : lines) {
    json.begin_array().value(line.number).value(line.weights.total).value(line.weights.self);
    json.value(line.text.value_or("")).end_array();
  }
  const std::string item = take_for_script(json.end_array().end_object());
  if (sources_.size() + item.size() > kSourceBytes) return false;
  append_item(sources_, item);
  return true;
}

void Page::write_data(Output& output) const {
  const ProfileEvent& event = heading_.event;
  JsonWriter json;
  json.begin_object().field("title", heading_.title);
  json.field("event", event.is_unnamed() ? "" : cut_name(event.name));
  json.field("unit", event.counts_nanoseconds ? "ns" : cut_name(event.unit));
  json.field("decimals", event.decimals);
  if (heading_.write_findings) {
    heading_.write_findings(*this, json.key("findings"));
  } else {
    json.field("findings", nullptr);
  }
  json.field("startsInverted", heading_.starts_inverted).field("hasWaits", heading_.has_waits);
  json.key("notes").list(heading_.notes).field("kinds", kinds_);
  for (const auto& [key, list] : {std::pair("names", &names_),
                                  {"views", &views_},
                                  {"remarks", &remarks_},
                                  {"trends", &trends_},
                                  {"sources", &sources_}}) {
    output.write(take_for_script(json.break_line().key(key).begin_array()));
    output.write(*list);
    json.end_array();
  }
  json.break_line().field("timeline", formats::RawJson{timeline_});
  output.write(json.end_object().take());
}

void Page::write(Output& output) const {
  // The markup names what goes into it, as in {{page.css}}.
  for (std::string_view rest = embedded_file("page/page.html");;) {
    const std::size_t open = rest.find("{{");
    output.write(rest.substr(0, open));
    if (open == std::string_view::npos) return;
    const std::string name(rest.substr(open + 2, rest.find("}}") - open - 2));
    rest.remove_prefix(open + name.size() + 4);
    if (name == "data") {
      write_data(output);
    } else {
      output.write(name == "title" ? formats::xml_text(heading_.title)
                                   : std::string(embedded_file("page/" + name)));
    }
  }
}

}  // namespace pipex::pipeline
